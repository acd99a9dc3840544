"""The kinds of recommender that a study can name, behind the one interface in `base`."""
