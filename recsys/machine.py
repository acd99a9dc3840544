"""This machine's cores and memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np
import psutil

from recsys.errors import Problem

T = TypeVar("T")
U = TypeVar("U")

_BLOCKS_PER_THREAD = 4  # rows differ in cost; several blocks even that out
_FEW_ROWS = 64  # starting threads would cost more than these rows do
_MOST_ROWS = 4096  # keeps a block's own arrays in the cache

_one_thread = ContextVar("one_thread", default=False)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For callers that already keep every core busy."""
    token = _one_thread.set(True)
    try:
        yield
    finally:
        _one_thread.reset(token)


def in_blocks(work: Callable[[int, int], T], rows: int) -> list[T]:
    """Return `work(start, stop)` for ranges that cover the rows, computed on every thread."""
    threads = _threads() if rows > _FEW_ROWS else 1
    blocks = max(threads * _BLOCKS_PER_THREAD if threads > 1 else 1, -(-rows // _MOST_ROWS))
    edges = np.linspace(0, rows, blocks + 1).astype(int).tolist()
    if threads == 1:
        return list(map(work, edges[:-1], edges[1:]))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, edges[:-1], edges[1:]))


def two_at_a_time(work: Callable[[T], U], tasks: Iterable[T]) -> Iterator[U]:
    """Map in order. While one task is in a single-threaded stretch, the other has the cores."""
    if _threads() == 1:
        yield from map(work, tasks)
        return
    with ThreadPoolExecutor(2) as pool:
        started: deque[Future[U]] = deque()
        for task in tasks:
            started.append(pool.submit(work, task))
            if len(started) == 2:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def _threads() -> int:
    from numba import config  # slow to import, and reading a study file does not need it

    return 1 if _one_thread.get() else config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def require_memory(needed: float, purpose: str, advice: str) -> None:
    """Refuse at once what would otherwise be killed halfway."""
    if needed > 2**28 and needed > (free := psutil.virtual_memory().available):
        raise Problem(
            f"{purpose} needs about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free; "
            f"{advice}"
        )
