"""Temporary folders for copies of inputs. Those of a killed process go when the next needs one."""

import atexit
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

from pipelines.disk import remove_tree

_PREFIX = "recsys-scratch-"


def scratch_folder() -> TemporaryDirectory[str]:
    # Windows does not delete a file that a library still has open. It then goes at exit.
    return TemporaryDirectory(dir=_own_folder(), ignore_cleanup_errors=True)


@cache
def _own_folder() -> Path:
    """A process locks its folder, and the system frees the lock however the process ends."""
    from filelock import FileLock  # slow to import

    for mark in Path(gettempdir()).glob(f"{_PREFIX}*/claimed"):
        with suppress(OSError):  # which includes a lock that is held
            with FileLock(mark.with_name("lock"), blocking=False):
                pass
            remove_tree(mark.parent)
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    folder = Path(mkdtemp(prefix=_PREFIX))  # a TemporaryDirectory could go before its lock is free
    until_exit.callback(remove_tree, folder)
    until_exit.enter_context(FileLock(folder / "lock"))
    (folder / "claimed").touch()  # only now, or another process could win the lock
    return folder
