"""Failures that the user can mend."""


class Problem(Exception):
    """Says what was found, where, and what to do. It is shown as it is, with no stack trace."""
