"""The only code that opens DuckDB: builds in private, publishes whole."""
