"""Sparse matrices as arrays, in the one set of types that the kernels are compiled for."""

from math import ceil
from typing import Any

import numpy as np

from recsys.matrices import Csr, Floats

# A row that is fuller than this is faster added whole, by vector instructions.
_LONG_BINARY, _LONG = 1 / 16, 1 / 4


def require_fit(left: Csr, right: Csr | Floats) -> None:
    """The kernels do not check bounds."""
    if left.shape[1] != right.shape[0]:
        raise ValueError(f"cannot multiply {left.shape} by {right.shape}")


def product_work(left: Csr, right: Csr) -> float:
    """Return about how many additions `left @ right` costs, from a sample of `left`'s cells."""
    sample = left.indices[:: left.nnz // 1000 + 1]
    return left.nnz * (right.indptr[sample + 1] - right.indptr[sample]).sum() / max(len(sample), 1)


def counting_work(binary: Csr) -> float:
    """Return about how many single additions `binary.T @ binary` costs."""
    lengths = np.diff(binary.indptr)
    return (lengths * np.minimum(lengths, binary.shape[1] * _LONG_BINARY)).sum()


def arrays(matrix: Csr) -> tuple[Any, Any, Any]:
    return (
        matrix.indptr.astype(np.uint64),
        np.ascontiguousarray(matrix.indices, np.int32).view(np.uint32),
        np.ascontiguousarray(matrix.data, np.float32),
    )


def right_arrays(matrix: Csr) -> tuple[Any, ...]:
    """Return `arrays`, each row's place among the dense copies of long rows or -1, and the copies.

    A few long rows, such as the bestsellers' users, make most of a product's work. A binary
    matrix comes with no values, and with its copies as bits; any other, as floats.
    """
    from recsys.kernel import pack_rows

    starts, columns, values = arrays(matrix)
    height, width = matrix.shape
    is_binary = (values[:100] == 1).all() and (values == 1).all() and matrix.has_canonical_format
    long = np.diff(matrix.indptr) > width * (_LONG_BINARY if is_binary else _LONG)
    rows, places = np.flatnonzero(long).astype(np.int32), np.full(height, -1, np.int32)
    places[rows] = np.arange(len(rows))
    floats, bits = np.zeros((0, 0), np.float32), np.zeros((0, 0), np.uint8)
    if is_binary:
        values, bits = values[:0], np.zeros((len(rows), ceil(width / 512) * 64), np.uint8)
        pack_rows((starts, columns, values), rows, bits)
    elif len(rows):
        floats = matrix[rows].astype(np.float32, copy=False).toarray()
    return starts, columns, values, places, floats, bits
