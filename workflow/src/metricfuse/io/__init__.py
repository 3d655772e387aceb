"""Files: users' views and labels, public data sets, stored arrays and the saved model."""
