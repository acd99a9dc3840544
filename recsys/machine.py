"""This machine's cores and memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from math import ceil
from pathlib import Path
from threading import Event, RLock
from typing import TypeVar

import numpy as np
import psutil

from recsys.errors import Problem

T = TypeVar("T")
U = TypeVar("U")

_BLOCKS_PER_THREAD = 4  # rows differ in cost; several blocks even that out
_BLOCK_STEPS = 2**22  # less work than this does not pay for handing it to a thread
_MOST_ROWS = 4096  # keeps a block's own arrays in the cache

_one_thread = ContextVar("one_thread", default=False)
_pair_given_up: ContextVar[Event | None] = ContextVar("pair_given_up", default=None)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """For callers that already keep every core busy."""
    token = _one_thread.set(True)
    try:
        yield
    finally:
        _one_thread.reset(token)


def numpy_on_one_thread() -> AbstractContextManager[object]:
    """For work on several threads, where those of NumPy's BLAS would spin for each other.

    SciPy's own BLAS keeps its threads: it holds the GIL, and so has the cores to itself.
    """
    from threadpoolctl import ThreadpoolController

    pools, folder = ThreadpoolController(), str(Path(np.__file__).resolve().parent)
    own = [pool["filepath"] for pool in pools.info() if pool["filepath"].startswith(folder)]
    return pools.select(filepath=own).limit(limits=1)


def in_blocks(
    work: Callable[[int, int], T], rows: int, steps: float, most_rows: int = _MOST_ROWS
) -> list[T]:
    """Return `work(start, stop)` for ranges that cover the rows, computed on every thread.

    `steps` is a rough count of the additions and comparisons that all the rows take.
    """
    affordable, given_up = min(rows, int(steps / _BLOCK_STEPS)), _pair_given_up.get()
    threads = max(1, min(_threads(), affordable))
    each = min(_BLOCKS_PER_THREAD, affordable // threads) if threads > 1 else 1
    blocks = max(threads * each, ceil(rows / min(most_rows, _MOST_ROWS)))
    edges = np.linspace(0, rows, blocks + 1).astype(int).tolist()
    waiting, done = iter(range(blocks)), {}

    def take_blocks() -> None:
        try:
            for block in waiting:
                if given_up and given_up.is_set():
                    raise CancelledError
                done[block] = work(edges[block], edges[block + 1])
        finally:
            list(waiting)  # after a failure, the other threads find no more to do

    # This thread works too: were it to wait, waking it and the others would idle the cores.
    with ThreadPoolExecutor(threads) as pool:
        helpers = [pool.submit(take_blocks) for _ in range(threads - 1)]
        take_blocks()
    for helper in helpers:
        helper.result()
    return [done[block] for block in range(blocks)]


def two_at_a_time(work: Callable[[T], U], tasks: Sequence[T]) -> Iterator[U]:
    """Map in order, by pairs, so that a task's single-threaded stretches leave no core idle."""
    paired = len(tasks) // 2 * 2 if has_two_threads() else 0
    for start in range(0, paired, 2):
        with pair_of_threads() as pool:
            results = list(pool.map(work, tasks[start : start + 2]))
        yield from results
    yield from map(work, tasks[paired:])


@contextmanager
def pair_of_threads() -> Iterator[ThreadPoolExecutor]:
    """If the caller fails, they give up at their next block, as Ctrl-C does not reach them."""
    given_up = _pair_given_up.get() or Event()
    with ThreadPoolExecutor(2, initializer=_pair_given_up.set, initargs=(given_up,)) as pool:
        try:
            yield pool
        except BaseException:
            given_up.set()
            raise


class Locks(dict[object, AbstractContextManager[object]]):
    """A lock for each key, so that what one thread is working out, another waits for."""

    def __missing__(self, key: object) -> AbstractContextManager[object]:
        return self.setdefault(key, RLock())


def has_two_threads() -> bool:
    return _threads() > 1


def _threads() -> int:
    from numba import config  # slow to import, and reading a study file does not need it

    return 1 if _one_thread.get() else config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def require_memory(needed: float, purpose: str, advice: str) -> None:
    """Refuse at once what would otherwise be killed halfway."""
    needed *= 2 if _pair_given_up.get() else 1  # the other task of a pair needs as much
    if needed > 2**28 and needed > (free := psutil.virtual_memory().available):
        raise Problem(
            f"{purpose} needs about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free; "
            f"{advice}"
        )
