"""The folds, between their SQL and the recommenders: purposes, matrices and scoring."""
