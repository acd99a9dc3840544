"""The compiled loops behind `recsys.ridge`: one small regression for each item."""

import numpy as np
from numba import njit

from recsys.kernel import Dense, Floats, Indices, Sparse, compiled

_TOLERANCE = 1e-9  # of the residual, relative to where it starts


@compiled
def regress_rows(vectors: Sparse, terms: int, near: Sparse, l2: float, rows: int) -> None:
    """Replace each row's products with its neighbours by its ridge weights on their vectors."""
    near_starts, neighbours, weights = near
    ends, sizes = np.zeros(terms, np.uint32), np.zeros(terms, np.uint32)
    for row in range(rows):
        own = slice(near_starts[row], near_starts[row + 1])
        gram = _lower_gram(vectors, neighbours[own], ends, sizes)
        for place in range(len(gram)):
            gram[place, place] += l2
            for earlier in range(place):
                gram[earlier, place] = gram[place, earlier]
        _solve(gram, weights[own])


@compiled
def _lower_gram(vectors: Sparse, chosen: Indices, ends: Indices, sizes: Indices) -> Dense:
    """Return the products of some rows with each other. `sizes` starts and ends as zeros.

    Their cells are put in buckets by term, so only those that share one are multiplied.
    """
    starts, columns, values = vectors
    terms, cells = _count_terms(vectors, chosen, sizes), 0
    for term in terms:
        ends[term] = cells
        cells += sizes[term]
    owners, held = np.empty(cells, np.uint32), np.empty(cells, np.float32)
    gram = np.zeros((len(chosen), len(chosen)))
    for place in range(len(chosen)):
        squares = 0.0
        for cell in range(starts[chosen[place]], starts[chosen[place] + 1]):
            term, value = columns[cell], values[cell]
            owners[ends[term]], held[ends[term]] = place, value
            ends[term] += 1
            squares += value * value
        gram[place, place] = squares
    shared = np.uint32(0)
    for term in terms:  # most have one owner, and a branch on that would often be mispredicted
        sizes[term] *= sizes[term] > 1
        terms[shared] = term
        shared += sizes[term] > 0
    for term in terms[:shared]:
        first, sizes[term] = np.uint32(ends[term] - sizes[term]), 0
        for one in range(np.uint32(first + 1), ends[term]):
            place, value = owners[one], held[one]
            for other in range(first, one):
                gram[place, owners[other]] += value * held[other]
    return gram


@compiled
def _count_terms(vectors: Sparse, chosen: Indices, sizes: Indices) -> Indices:
    """Count each term's cells into `sizes`, and return the terms that have any."""
    starts, columns, _ = vectors
    cells = 0
    for item in chosen:
        cells += np.int64(starts[item + 1] - starts[item])
    terms, distinct = np.empty(cells, np.uint32), np.uint32(0)
    for item in chosen:
        for cell in range(starts[item], starts[item + 1]):
            terms[distinct] = term = columns[cell]
            distinct += sizes[term] == 0
            sizes[term] += 1
    return terms[:distinct]


@compiled
def _solve(matrix: Dense, values: Floats) -> None:
    """Solve in place by conjugate gradients (Hestenes and Stiefel, 1952).

    The penalty keeps the matrix well conditioned, so about ten steps do, at a fifth of the cost of
    Cholesky's method. BLAS would bring threads to each call, and array expressions compile slowly.
    """
    size, residual = len(values), values.astype(np.float64)
    solution, direction, image = np.zeros(size), residual.copy(), np.empty(size)
    error = _dot(residual, residual)
    enough = error * _TOLERANCE**2
    while error > enough:
        for at in range(size):
            image[at] = _dot(matrix[at], direction)
        step = error / _dot(direction, image)
        for at in range(size):
            solution[at] += step * direction[at]
            residual[at] -= step * image[at]
        error, before = _dot(residual, residual), error
        for at in range(size):
            direction[at] = residual[at] + error / before * direction[at]
    for at in range(size):
        values[at] = solution[at]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _dot(one: Dense, other: Dense) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total
