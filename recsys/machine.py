"""This machine's cores and memory."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import psutil

from recsys.errors import Problem

_BLOCKS_PER_THREAD = 4  # rows differ in cost; several blocks even that out
_FEW_ROWS = 64  # starting threads would cost more than these rows do


_one_thread = ContextVar("one_thread", default=False)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For callers that already keep every core busy."""
    token = _one_thread.set(True)
    try:
        yield
    finally:
        _one_thread.reset(token)


def in_blocks(work: Callable[[int, int], None], rows: int) -> None:
    """Call `work(start, stop)` over all the rows, on NUMBA_NUM_THREADS threads."""
    # Numba is slow to import, and reading a study file does not need it.
    from numba import config

    threads = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if rows <= _FEW_ROWS or _one_thread.get():
        work(0, rows)
        return
    edges = np.linspace(0, rows, threads * _BLOCKS_PER_THREAD + 1).astype(int).tolist()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, edges[:-1], edges[1:]))


def require_memory(needed: float, purpose: str, advice: str) -> None:
    """Refuse at once what would otherwise be killed halfway."""
    if needed > 2**28 and needed > (free := psutil.virtual_memory().available):
        raise Problem(
            f"{purpose} needs about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free; "
            f"{advice}"
        )
