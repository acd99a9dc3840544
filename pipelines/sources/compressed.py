"""Streams large text files, plain or compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

from pipelines.watcher import Watcher
from recsys.errors import Problem

UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLOCK = 2**22


@contextmanager
def unpacking(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
    """Yield a file's plain bytes, and a function that tells how much of the file has been read."""
    with path.open("rb") as raw, UNPACKERS.get(path.suffix.lower(), nullcontext)(raw) as plain:
        try:
            yield plain, raw.tell
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise Problem(f"{path} is damaged or cut short: {error}") from error


def lines_of(path: Path, watcher: Watcher | None = None) -> Iterator[bytes]:
    """Yield the lines without their ends, in constant memory."""
    return chain.from_iterable(block.splitlines() for block in _blocks(path, watcher or Watcher()))


def _blocks(path: Path, watcher: Watcher) -> Iterator[bytes]:
    size = path.stat().st_size
    with unpacking(path) as (file, position):
        while block := file.read(_BLOCK):
            if len(rest := file.readline(_BLOCK)) == _BLOCK:
                raise Problem(f"{path} has a line of over {_BLOCK // 2**20} MB")
            yield block + rest
            watcher.advance(f"reading {path.name}", position(), size)
