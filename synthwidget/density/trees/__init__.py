"""Classifiers over binned predictors: nested dichotomies for draws, and probability forests for quick scores."""
