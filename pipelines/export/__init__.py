"""What `recsys export` writes."""
