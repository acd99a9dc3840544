"""Large text files, plain or compressed, a line at a time."""

import bz2
import gzip
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from pipelines.sources.web.download import DAMAGE
from pipelines.watcher import Watcher
from recsys.errors import Problem

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}
_BLOCK = 2**22


def lines_of(path: Path, watcher: Watcher | None = None) -> Iterator[bytes]:
    """Yield the lines without their ends, in constant memory."""
    return chain.from_iterable(block.splitlines() for block in _blocks(path, watcher or Watcher()))


def _blocks(path: Path, watcher: Watcher) -> Iterator[bytes]:
    size = path.stat().st_size
    with path.open("rb") as raw, _OPENERS.get(path.suffix.lower(), nullcontext)(raw) as file:
        try:
            while block := file.read(_BLOCK):
                if len(rest := file.readline(_BLOCK)) == _BLOCK:
                    raise Problem(f"{path} has a line of over {_BLOCK // 2**20} MB")
                yield block + rest
                watcher.advance(f"reading {path.name}", raw.tell(), size)
        except (*DAMAGE, OSError) as error:
            raise Problem(f"{path} is cut short or damaged: {error}") from error
