"""The stages in order, from inputs to a fitted model; new samples; the estimators."""
