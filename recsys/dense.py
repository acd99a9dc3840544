"""Products with a dense result, on every core. SciPy's use one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recsys.machine import in_blocks
from recsys.matrices import Csr, Floats, Ints
from recsys.operands import arrays, product_work, require_fit, right_arrays

Dense = NDArray[np.floating[Any]]
_FEW_READS = 3
_CACHED_ROWS = 16  # a transposed array is put in order this many rows at a time


def counts(left: Csr, right: Csr) -> NDArray[np.float32]:
    """Return `left @ right` in 32-bit floats, which hold counts exactly."""
    from recsys import kernel

    require_fit(left, right)
    (starts, columns, values), operand = arrays(left), right_arrays(right)
    result = np.zeros((left.shape[0], right.shape[1]), np.float32)
    in_blocks(
        lambda start, stop: kernel.whole_product(
            (starts[start:], columns, values), operand, result[start:stop]
        ),
        len(result),
        product_work(left, right),
    )
    return result


def product(left: Csr, right: Dense) -> Dense:
    """Return `left @ right`. The sparse values are read as 32-bit floats."""
    from recsys.dense_kernel import sparse_times_dense

    require_fit(left, right)
    if right.flags.c_contiguous and left.nnz < _FEW_READS * len(right):
        # Too few of its rows are read twice to pay for the kernel's copy of `right`.
        blocks = in_blocks(
            lambda start, stop: left[start:stop] @ right, left.shape[0], left.nnz * right.shape[1]
        )
        return np.concatenate(blocks)
    result, operand = np.empty((left.shape[0], right.shape[1]), right.dtype), arrays(left)
    in_blocks(
        lambda start, stop: sparse_times_dense(operand, right, start, stop, result),
        result.shape[1],
        left.nnz * result.shape[1] + right.size,
    )
    return result


def add_sparse(dense: Dense, matrix: Csr) -> None:
    cells = matrix.tocoo()
    dense[cells.row, cells.col] += cells.data


def spread(values: Dense, divisors: Dense, columns: Ints, width: int, noise: float) -> Floats:
    """Return `values / divisors` in some columns of a wider array.

    The other columns are -inf, and so is any result that is nearer to 0 than `noise`.
    """
    from recsys import dense_kernel

    result = np.empty((len(values), width), np.float32)
    divisors, places = divisors.astype(values.dtype), columns.astype(np.uint32)
    in_blocks(
        lambda start, stop: dense_kernel.spread(
            np.ascontiguousarray(values[start:stop]), divisors, places, noise, result[start:stop]
        ),
        len(values),
        4 * result.size,
        most_rows=_CACHED_ROWS,
    )
    return result
