"""What a config's data sets, runs and figures mean, and where their files go."""
