"""Scores against labels, and the controls of experiments. Labels go no further up."""
