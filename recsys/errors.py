"""Failures that the user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class Problem(Exception):
    """Says what was found, where, and what to do. It is shown as it is, with no stack trace."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the trace."""
        return [f"Problem: {self}"]


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Explain a failed import of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Problem(
            f'{error.name} is not installed; in the project\'s folder, run pip install ".[{extra}]"'
        ) from error
