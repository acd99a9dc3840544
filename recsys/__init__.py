"""Recommenders: matrices in, ranked lists out. No Dagster, no DuckDB, none of the user's files."""
