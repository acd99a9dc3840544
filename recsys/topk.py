"""The k best cells of each row of a score matrix, on every core, in the memory of the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from recsys.machine import in_blocks, require_memory
from recsys.matrices import Csr, Floats, Ints, Mask, diagonal, from_rows, one_hot
from recsys.operands import arrays, product_work, require_fit, right_arrays

_BYTES_PER_PLACE = 32  # the result, and the matrices that callers make of it
_STEPS_PER_PLACE = 32  # choosing and sorting


@dataclass(frozen=True)
class Product:
    """The scores `left @ right`, left uncomputed. Only positive cells count as evidence."""

    left: Csr
    right: Csr
    scale: Floats | None = None
    """A factor for each column. Applied last, it lets `right` stay binary and counts exact."""
    base: Floats | None = None
    """A dense array to add before scaling."""

    @classmethod
    def of(cls, scores: Csr) -> Self:
        """Wrap scores that are computed already."""
        return cls(diagonal(scores.shape[0]), scores)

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

    @classmethod
    def stack(cls, blocks: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([block.lengths for block in blocks]),
            np.concatenate([block.columns for block in blocks]),
            np.concatenate([block.scores for block in blocks]),
            blocks[0].width,
        )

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
    return _best(scores, k, exclude, allowed, in_order=True)


def nearest(similarity: Product, k: int, first: int = 0) -> Csr:
    """Keep each row's k largest cells off the diagonal, which starts in column `first`."""
    height, width = similarity.shape
    selves = one_hot(np.arange(first, first + height), width)
    return _best(similarity, k, selves, None, in_order=False).matrix()


def _best(
    scores: Scores, k: int, exclude: Csr | None, allowed: Mask | None, *, in_order: bool
) -> Ranking:
    from recsys.kernel import flip_negatives

    height, width = scores.shape
    k = min(k, width)
    require_memory(
        height * k * _BYTES_PER_PLACE,
        f"keeping the best {k:,} for each of {height:,} rows",
        "lower neighbours, terms or the largest cutoff",
    )
    select = _selector(
        scores,
        Csr(scores.shape) if exclude is None else exclude,
        np.ones(width, bool) if allowed is None else np.array(allowed, bool),
    )

    def rank(start: int, stop: int) -> Ranking:
        lengths = np.zeros(stop - start, np.int64)
        keys = select(start, stop, k, lengths) if k else lengths[:0]
        if in_order:
            keys = _sorted_rows(keys, lengths)
        values = flip_negatives(-(keys >> 32).astype(np.int32)).view(np.float32)
        return Ranking(lengths, keys.astype(np.int32), values, width)  # a key's low half

    steps: float = height * (width + k * _STEPS_PER_PLACE)
    if isinstance(scores, Product):
        steps += product_work(scores.left, scores.right)
    return Ranking.stack(in_blocks(rank, height, steps))


def _sorted_rows(keys: Ints, lengths: Ints) -> Ints:
    """Pad the rows to one length, so that NumPy sorts them all in one call."""
    filled = np.arange(lengths.max(initial=0)) < lengths[:, None]
    padded = np.full(filled.shape, np.iinfo(np.int64).max)
    padded[filled] = keys
    padded.sort()
    return padded[filled]


def _selector(scores: Scores, exclude: Csr, allowed: Mask) -> Callable[[int, int, int, Any], Ints]:
    """Return the kernel, bound to these scores, as a function of a range of rows."""
    from recsys import kernel

    # The kernel does not check bounds.
    if exclude.shape != scores.shape or allowed.shape != scores.shape[1:]:
        raise ValueError(f"the exclusions or candidates do not fit scores of shape {scores.shape}")
    skip_starts, skip_columns, _ = arrays(exclude)

    if isinstance(scores, Product):
        require_fit(scores.left, scores.right)
        starts, columns, values = arrays(scores.left)
        right = right_arrays(scores.right)
        scale = (allowed if scores.scale is None else allowed * scores.scale).astype(np.float32)
        base = np.empty((0, 0), np.float32) if scores.base is None else scores.base
        if len(base) and base.shape != scores.shape:
            raise ValueError(f"cannot add {base.shape} to {scores.shape}")
        return lambda start, stop, k, lengths: kernel.product_rows(
            (starts[start:], columns, values),
            right,
            (skip_starts[start:], skip_columns),
            scale,
            base[start:stop],
            k,
            lengths,
        )

    return lambda start, stop, k, lengths: kernel.dense_rows(
        np.require(scores[start:stop], np.float32, ["C_CONTIGUOUS", "WRITEABLE"]),
        (skip_starts[start:], skip_columns),
        allowed,
        k,
        lengths,
    )
