"""Writing to disk from a process that may be killed, or may not be the only one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def whole_or_nothing(path: Path, writer: str = "") -> Iterator[Path]:
    """Yield a file to write, which takes `path`'s name only if the block succeeds.

    Its name is fixed, so that the next try replaces what a killed one left. Writers that do not
    take turns must each give a `writer` of their own.
    """
    partial = path.with_name(f".{path.name}.partial{writer}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def taking_turns(folder: Path, on_waiting: Callable[[], None]) -> Iterator[None]:
    """Be the only process at work in a folder. The system frees the lock if the process dies."""
    from filelock import FileLock, Timeout  # slow to import, and readers do not need it

    lock = FileLock(folder / ".lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_waiting()
        held = lock.acquire()
    with held:
        yield
