"""Shows published results. Nothing here computes a metric."""
