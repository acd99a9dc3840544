"""Array types, and the few sparse operations that SciPy lacks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Csr: TypeAlias = sparse.csr_array
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def from_rows(lengths: Ints, columns: Ints, values: Floats, width: int) -> Csr:
    """Build a matrix from its rows' cells, laid end to end."""
    index = sparse.get_index_dtype(maxval=max(len(columns), width))
    starts = np.append(0, lengths.cumsum()).astype(index)
    return Csr((values, columns.astype(index, copy=False), starts), shape=(len(lengths), width))


def as_floats(matrix: Any) -> Csr:
    """Return any SciPy matrix as rows of 32-bit floats: the very same object, if it is so."""
    is_so = isinstance(matrix, sparse.csr_array) and matrix.dtype == np.float32
    return matrix if is_so else Csr(matrix, dtype=np.float32)


def with_values(matrix: Csr, values: Floats) -> Csr:
    """Return a matrix with the same stored cells and other values."""
    return Csr((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def only_rows(matrix: Csr, wanted: Mask) -> Csr:
    """Return a matrix of the same shape in which the other rows are empty."""
    rows = matrix[wanted]
    return from_rows(np.diff(matrix.indptr) * wanted, rows.indices, rows.data, matrix.shape[1])


def unit_rows(matrix: Csr) -> Csr:
    """Scale each row to length 1, so that dot products are cosines. Empty rows stay empty."""
    return scaled(matrix, rows=inverse_norms(matrix))


def inverse_norms(matrix: Csr) -> Floats:
    """Return 1 over each row's length, and 0 for an empty row."""
    return inverse_power(row_sums(with_values(matrix, np.square(matrix.data))), 0.5)


def one_hot(columns: Ints, width: int) -> Csr:
    """Return one row for each of `columns`, with a 1 in that column."""
    return from_rows(np.ones_like(columns), columns, np.ones(len(columns), np.float32), width)


def diagonal(size: int) -> Csr:
    return one_hot(np.arange(size), size)


def scaled(matrix: Csr, rows: Floats | None = None, columns: Floats | None = None) -> Csr:
    """Multiply each row, or each column, or both, by a factor of its own."""
    values = matrix.data
    if rows is not None:
        values = values * np.repeat(rows.astype(values.dtype), np.diff(matrix.indptr))
    if columns is not None:
        values = values * columns.astype(values.dtype).take(matrix.indices)
    return with_values(matrix, values)


def row_sums(matrix: Csr) -> Floats:
    return matrix @ np.ones(matrix.shape[1], matrix.dtype)


def inverse_power(values: Floats | Ints, power: float = 1) -> Floats:
    """Return 1 / values ** power, and 0 where a value is 0."""
    return np.power(values, -power, where=values > 0, out=np.zeros(len(values)), dtype=float)


def in_parts(array: Ints, size: int) -> list[Ints]:
    """Cut an array into parts of this size, and a last one with the rest."""
    return np.split(array, range(size, len(array), size))
