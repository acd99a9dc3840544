"""The compiled loops over dense arrays, behind `recsys.dense`."""

import numpy as np

from recsys.kernel import Dense, Floats, Indices, Sparse, compiled

_STRIP = 64


@compiled
def sparse_times_dense(left: Sparse, right: Dense, start: int, stop: int, result: Dense) -> None:
    """Fill some columns of `left @ right`, by strips of `right` copied to stay in the cache."""
    starts, columns, values = left
    strip, sums = np.zeros((len(right), _STRIP), right.dtype), np.empty(_STRIP, right.dtype)
    for first in range(start, stop, _STRIP):
        width = min(_STRIP, stop - first)
        for row in range(len(right)):
            _copy(right[row, first : first + width], strip[row, :width])
        for row in range(len(result)):
            sums[:] = 0
            cell, end = np.int64(starts[row]), np.int64(starts[row + 1])
            while cell + 4 <= end:
                a, b, c, d = columns[cell], columns[cell + 1], columns[cell + 2], columns[cell + 3]
                w, x, y, z = values[cell], values[cell + 1], values[cell + 2], values[cell + 3]
                for at in range(len(sums)):
                    sums[at] += (
                        w * strip[a, at] + x * strip[b, at] + y * strip[c, at] + z * strip[d, at]
                    )
                cell += 4
            for spare in range(cell, end):
                a, w = columns[spare], values[spare]
                for at in range(len(sums)):
                    sums[at] += w * strip[a, at]
            _copy(sums[:width], result[row, first : first + width])


@compiled
def spread(values: Dense, divisors: Dense, columns: Indices, noise: float, result: Floats) -> None:
    for row in range(len(values)):
        result[row] = -np.inf
        for index in range(len(columns)):
            value = np.float32(values[row, index] / divisors[index])
            result[row, columns[index]] = value if abs(value) >= noise else -np.inf


@compiled
def _copy(source: Dense, target: Dense) -> None:
    """A plain loop over two slices, which the compiler turns into vector instructions."""
    for index in range(len(source)):
        target[index] = source[index]
