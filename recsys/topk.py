"""The k best cells of each row of a score matrix, on every core, in the memory of the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from recsys.machine import in_blocks, require_memory
from recsys.matrices import Csr, Floats, Ints, Mask, diagonal, from_rows, one_hot
from recsys.operands import arrays, product_work, require_fit, right_arrays

if TYPE_CHECKING:
    from recsys.kernel import Keys

_BYTES_PER_PLACE = 32  # the result, and the matrices that callers make of it
_STEPS_PER_PLACE = 32  # choosing and sorting
_BLOCK_PLACES = 2**18  # keeps a block's keys in the cache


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


def thin_columns(matrix: Csr, k: int) -> Csr:
    """Keep each column's k largest cells, of which none may be negative. Lower rows win ties.

    It overwrites the matrix, and is three times as fast as ranking the transpose.
    """
    from recsys import kernel

    (starts, columns, values), (height, width) = arrays(matrix), matrix.shape
    lengths = np.zeros(height, np.int64)
    kept = kernel.thin_columns((starts, columns, values), width, k, lengths)
    return from_rows(lengths, columns[:kept].view(np.int32), values[:kept], width)


def _best(
    scores: Scores, k: int, exclude: Csr | None, allowed: Mask | None, *, in_order: bool
) -> Ranking:
    from recsys.kernel import unpack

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
    lengths = np.zeros(height, np.int64)
    columns, values = np.empty(height * k, np.int32), np.empty(height * k, np.float32)

    def rank(start: int, stop: int) -> slice:
        keys = select(start, stop, k, lengths[start:stop]) if k else lengths[:0]
        if in_order:
            keys = _sorted_rows(keys, lengths[start:stop])
        places = slice(start * k, start * k + len(keys))
        unpack(keys, columns[places], values[places])
        return places

    steps: float = height * (width + k * _STEPS_PER_PLACE)
    if isinstance(scores, Product):
        steps += product_work(scores.left, scores.right)
    filled = in_blocks(rank, height, steps, most_rows=_BLOCK_PLACES // max(k, 1) + 1)
    return Ranking(lengths, _closed_up(columns, filled), _closed_up(values, filled), width)


def _closed_up(array: NDArray[Any], filled: Sequence[slice]) -> NDArray[Any]:
    """Move the filled parts together in place, as fresh memory can cost more than the ranking."""
    end = 0
    for part in filled:
        array[end : end + part.stop - part.start] = array[part]
        end += part.stop - part.start
    array.resize(end, refcheck=False)
    return array


def _sorted_rows(keys: "Keys", lengths: Ints) -> "Keys":
    """Pad the rows to one length, so that NumPy sorts them all in one call."""
    longest = lengths.max(initial=0)
    if len(keys) == len(lengths) * longest:
        return np.sort(keys.reshape(len(lengths), longest)).ravel()
    filled = np.arange(longest) < lengths[:, None]
    padded = np.full(filled.shape, np.iinfo(np.int64).max)
    padded[filled] = keys
    padded.sort()
    return padded[filled]


def _selector(
    scores: Scores, exclude: Csr, allowed: Mask
) -> Callable[[int, int, int, Any], "Keys"]:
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
