"""Fetching: one polite HTTP client, and a store that keeps what it fetched."""
