"""The names of the scoring methods, for pages and commands that must not load the mathematics."""

ESTIMATORS = ("eap", "map", "ml", "wle")
# Those that use a prior, and so pull estimates toward its mean.
BAYESIAN_ESTIMATORS = ("eap", "map")
TABLE_METHODS = ("true-score", "eap")
RESPONSE_PROBABILITY = 2 / 3
