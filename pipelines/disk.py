"""Writing to disk from a process that may be killed, or may not be the only one."""

import glob
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def whole_or_nothing(path: Path, *, rivals: bool = False) -> Iterator[Path]:
    """Yield a file to write, which takes `path`'s name only if the block succeeds.

    The next try clears what a killed one left. `rivals` is for writers that do not take turns.
    """
    partial = path.with_name(f".{path.name}.partial")
    if rivals:
        _clear_abandoned(partial)
        partial = partial.with_name(f"{partial.name}.{os.getpid()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _clear_abandoned(partial: Path) -> None:
    import psutil

    for draft in partial.parent.glob(f"{glob.escape(partial.name)}.*"):
        with suppress(ValueError, OSError):  # not a draft, or another user's
            if not psutil.pid_exists(int(draft.suffix[1:])):
                draft.unlink()


def remove_tree(folder: Path) -> None:
    """Remove as much of a folder as is not in use."""
    for path in folder.rglob("*"):
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)  # Windows does not delete a read-only file
    shutil.rmtree(folder, ignore_errors=True)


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
