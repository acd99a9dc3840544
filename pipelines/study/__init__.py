"""The study file: finding it, and reading it as typed, validated settings."""
