"""CiteULike: two public datasets, the who-posted-what dump, and archived article pages."""
