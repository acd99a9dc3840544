"""A user's SELECT in place of a file: over files, by DuckDB, or on a PostgreSQL server."""
