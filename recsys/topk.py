"""The k best cells of each row of a score matrix, on every core, in the memory of the result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import psutil
from numpy.typing import NDArray

from recsys.errors import Problem
from recsys.matrices import Csr, Floats, Ints, Mask, from_rows, one_hot

_EMPTY = np.iinfo(np.int64).max  # the key of an unfilled place, which sorts last
_BYTES_PER_PLACE = 32  # the result, and the matrices that callers make of it
_BLOCKS_PER_THREAD = 4  # rows differ in cost; several blocks even that out


@dataclass(frozen=True)
class Product:
    """The scores `left @ right`, left uncomputed. Only positive cells count as evidence."""

    left: Csr
    right: Csr

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.right.shape[1]


Scores: TypeAlias = Product | Floats
"""Rows x columns. In a dense array, `-inf` stands for no evidence."""


@dataclass(frozen=True)
class Ranking:
    """Each row's columns and scores, best first, one row after another."""

    lengths: Ints
    columns: Ints
    scores: Floats
    width: int

    @property
    def ranks(self) -> Ints:
        """Each entry's place in its row, from 1."""
        starts = self.lengths.cumsum() - self.lengths
        return np.arange(1, len(self.columns) + 1) - np.repeat(starts, self.lengths)

    def rows(self) -> list[list[int]]:
        """Each row's columns, as plain lists."""
        return [row.tolist() for row in np.split(self.columns, self.lengths.cumsum())[:-1]]

    def matrix(self) -> Csr:
        return from_rows(self.lengths, self.columns, self.scores, self.width)


def top_k(
    scores: Scores, k: int, exclude: Csr | None = None, allowed: Mask | None = None
) -> Ranking:
    """Rank each row's `allowed` columns, less the cells in `exclude`. Lower columns win ties."""
    # Numba is slow to import, and reading a study file does not need it.
    from numba import config

    height, width = scores.shape
    k = min(k, width)
    _require_memory(height, k)
    fill = _filler(
        scores,
        Csr(scores.shape) if exclude is None else exclude,
        np.ones(width, bool) if allowed is None else np.array(allowed, bool),
    )
    columns = np.empty((height, k), np.int32)
    values = np.empty((height, k), np.float32)

    def rank(start: int, stop: int) -> None:
        keys = np.full((stop - start, k), _EMPTY)
        fill(start, stop, keys)
        keys.sort()
        columns[start:stop] = keys  # the low half; -1 where the place is unfilled
        values[start:stop] = _flip_negatives((-(keys >> 32)).astype(np.int32)).view(np.float32)

    threads = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    edges = np.linspace(0, height, threads * _BLOCKS_PER_THREAD + 1).astype(int)
    if k:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(rank, edges[:-1], edges[1:]))
    filled = columns >= 0
    return Ranking(filled.sum(axis=1), columns[filled], values[filled], width)


def nearest(rows: Csr, k: int) -> Csr:
    """Return, for each row, its k largest dot products with the other rows."""
    height = rows.shape[0]
    return top_k(Product(rows, rows.T.tocsr()), k, one_hot(np.arange(height), height)).matrix()


def _filler(scores: Scores, exclude: Csr, allowed: Mask) -> Callable[[int, int, Any], None]:
    """Return the kernel, bound to these scores, as a function of a range of rows."""
    from recsys import kernel

    # The kernel does not check bounds.
    if exclude.shape != scores.shape or allowed.shape != scores.shape[1:]:
        raise ValueError(f"the exclusions or candidates do not fit scores of shape {scores.shape}")
    skip_starts, skip_columns, _ = _arrays(exclude)

    if isinstance(scores, Product):
        if scores.left.shape[1] != scores.right.shape[0]:
            raise ValueError(f"cannot multiply {scores.left.shape} by {scores.right.shape}")
        (starts, columns, values), right = _arrays(scores.left), _arrays(scores.right)
        return lambda start, stop, keys: kernel.product_rows(
            (starts[start:], columns, values),
            right,
            (skip_starts[start:], skip_columns),
            allowed,
            keys,
        )

    floor = int(_ordinals(np.array([-np.inf]))[0])
    return lambda start, stop, keys: kernel.dense_rows(
        _ordinals(scores[start:stop]), floor, (skip_starts[start:], skip_columns), allowed, keys
    )


def _arrays(matrix: Csr) -> tuple[Any, Any, Any]:
    """Return a matrix's arrays in the one set of types that the kernel is compiled for."""
    return (
        matrix.indptr.astype(np.uint64),
        np.ascontiguousarray(matrix.indices, np.int32).view(np.uint32),
        np.ascontiguousarray(matrix.data, np.float32),
    )


def _ordinals(scores: Floats) -> NDArray[np.int32]:
    """Return integers that sort as the scores do. Adding 0 makes -0.0 tie with 0.0."""
    return _flip_negatives(np.add(scores, 0, dtype=np.float32, order="C").view(np.int32))


def _flip_negatives(bits: NDArray[np.int32]) -> NDArray[np.int32]:
    """Turn float32 bits into ordinals, or back: negative floats' bits sort in reverse."""
    bits ^= (bits >> 31) & 0x7FFFFFFF
    return bits


def _require_memory(height: int, k: int) -> None:
    needed = height * k * _BYTES_PER_PLACE
    if needed > 2**28 and needed > (free := psutil.virtual_memory().available):
        raise Problem(
            f"keeping the best {k:,} for each of {height:,} rows needs about "
            f"{needed / 1e9:,.1f} GB and {free / 1e9:,.1f} GB is free; "
            "lower neighbours, terms or the largest cutoff"
        )
