"""Several studies, each with several seeds, in one database and one report."""
