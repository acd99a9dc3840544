"""IMDb: its title pages, and its official datasets."""
