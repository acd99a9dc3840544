"""The order of each user's items, and which items follow which."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from recsys.matrices import Csr, Floats, Ints, from_rows
from recsys.topk import Product, nearest

_BLOCK_CELLS = 2**24
_BLOCK_EVENTS = 2**21  # sorting takes several times their memory


def steps_back(events: pl.DataFrame, shape: tuple[int, int]) -> Csr:
    """Return users x items, with 1 for a user's latest items, 2 for those before, and so on.

    `events` has user, item, time and order. An item goes by its latest event, and items whose
    latest events tie, as in one basket, share a step.
    """
    edges = np.linspace(0, shape[0], len(events) // _BLOCK_EVENTS + 2).astype(int).tolist()
    blocks = [_steps_of(events, first, stop, shape[1]) for first, stop in pairwise(edges)]
    return sparse.vstack(blocks, "csr")


def _steps_of(events: pl.DataFrame, first: int, stop: int, width: int) -> Csr:
    """Return some users' rows. Each sort is on one number, as one on several columns is slow."""
    events = events.filter(pl.col("user").is_between(first, stop, closed="left"))
    moments = _ranks(events["time"])
    if events["order"].count():
        moments = _ranks(pl.Series(moments * len(events) + _ranks(events["order"])))
    cells = (events["user"].cast(pl.Int64) - first) * width + events["item"]
    by_cell = cells.to_numpy().argsort()
    rising = cells.to_numpy()[by_cell]
    firsts = np.flatnonzero(np.diff(rising, prepend=-1))
    users, items = np.divmod(rising[firsts], width)
    latest = np.maximum.reduceat(moments[by_cell], firsts)
    # These count on from user to user, and within each from the latest moment back.
    places = _ranks(pl.Series(users * len(events) - latest))
    starts = np.flatnonzero(np.diff(users, prepend=-1))
    lengths = np.bincount(users, minlength=stop - first)
    steps = places - np.repeat(np.minimum.reduceat(places, starts), lengths[lengths > 0]) + 1
    return from_rows(lengths, items, steps.astype(np.float32), width)


def _ranks(values: pl.Series) -> Ints:
    """Return 0 for the lowest values, 1 for the next, and so on. A null is the lowest of all."""
    numbers = values.to_physical()
    lowest = -np.inf if numbers.dtype.is_float() else np.iinfo(np.int64).min
    return np.unique(numbers.fill_null(lowest).to_numpy(), return_inverse=True)[1]


def followers(steps: Csr, window: int, backward: float, scale: Floats, k: int) -> Csr:
    """Return items x items, with the k largest of T[i, j] * scale[j] in each row i.

    T[i, j] sums 1 / distance over the histories in which j comes up to `window` items after i,
    and `backward` / distance over those in which it comes before.
    """
    line, places = _laid_out(steps, window)
    offsets = np.array([*range(-window, 0), *range(1, window + 1)], places.dtype)
    weights = (np.where(offsets < 0, backward, 1) / np.abs(offsets)).astype(np.float32)
    items = steps.shape[1]
    counts = np.bincount(steps.indices, minlength=items)
    ends = counts.cumsum()
    cuts = np.flatnonzero(np.diff(ends * len(offsets) // _BLOCK_CELLS)) + 1
    blocks = []
    for first, stop in zip([0, *cuts], [*cuts, items], strict=True):
        # A row for each time that an item of the block occurs, with the items around it.
        own = places[counts[:first].sum() : counts[:stop].sum()]
        around = line[own[:, None] + offsets]
        values = np.where(around >= 0, weights, np.float32(0))  # a gap counts for nothing
        widths = np.full(len(own), len(offsets))
        windows = from_rows(widths, around.clip(0).ravel(), values.ravel(), items)
        ones = np.ones(len(own), np.float32)
        occurrences = from_rows(counts[first:stop], np.arange(len(own)), ones, len(own))
        blocks.append(nearest(Product(occurrences, windows, scale), k, first))
    return sparse.vstack(blocks, "csr")


def _laid_out(steps: Csr, gap: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the histories end to end, oldest first and with gaps of -1, and each item's places.

    Items that tie are shuffled for each user, so that no pair is always adjacent.
    """
    users = np.repeat(np.arange(steps.shape[0]), np.diff(steps.indptr))
    # A multiply-shift hash: the top 12 bits of the item times an odd number of the user's.
    scattered = steps.indices.astype(np.uint32) * np.uint32(0x9E3779B1)  # about 2^32 / golden ratio
    shuffle = (scattered * (2 * users.astype(np.uint32) + 1)) >> 20
    oldest = int(steps.data.max(initial=0))
    # One number that sorts by user, then from the oldest step, then by the shuffle.
    keys = (users * (oldest + 1) + oldest - steps.data.astype(int)) << 12 | shuffle
    index = sparse.get_index_dtype(maxval=steps.nnz + gap * (steps.shape[0] + 1))
    places = np.empty(steps.nnz, index)
    places[np.argsort(keys, kind="stable")] = np.arange(steps.nnz) + gap * (users + 1)
    line = np.full(steps.nnz + gap * (steps.shape[0] + 1), -1, np.int32)
    line[places] = steps.indices
    return line, Csr((places, steps.indices, steps.indptr), steps.shape).tocsc().data
