"""The compiled loops behind `recsys.ridge`: one small regression for each item."""

import numpy as np
from numba import njit

from recsys.kernel import Dense, Floats, Indices, Sparse, compiled

_TOLERANCE = 1e-9  # of the residual, relative to where it starts


@compiled
def regress_rows(vectors: Sparse, terms: int, near: Sparse, l2: float, rows: int) -> None:
    """Replace each row's products with its neighbours by its ridge weights on their vectors."""
    near_starts, neighbours, weights = near
    firsts, sizes = np.zeros(terms, np.uint32), np.zeros(terms, np.uint32)
    for row in range(rows):
        own = slice(near_starts[row], near_starts[row + 1])
        gram = _lower_gram(vectors, neighbours[own], firsts, sizes)
        for place in range(len(gram)):
            gram[place, place] += l2
            for earlier in range(place):
                gram[earlier, place] = gram[place, earlier]
        _solve(gram, weights[own])


@compiled
def _lower_gram(vectors: Sparse, chosen: Indices, firsts: Indices, sizes: Indices) -> Dense:
    """Return the products of some rows with each other. `sizes` starts and ends as zeros.

    Their cells are put in buckets by term, so only those that share one are multiplied.
    """
    starts, columns, values = vectors
    for item in chosen:
        for term in columns[starts[item] : starts[item + 1]]:
            sizes[term] += 1
    cells = 0
    for item in chosen:
        for term in columns[starts[item] : starts[item + 1]]:
            if sizes[term]:
                firsts[term] = cells
                cells += sizes[term]
                sizes[term] = 0
    owners, held = np.empty(cells, np.uint32), np.empty(cells, np.float32)
    gram = np.zeros((len(chosen), len(chosen)))
    for place in range(len(chosen)):
        products = gram[place]
        for cell in range(starts[chosen[place]], starts[chosen[place] + 1]):
            term, value = columns[cell], values[cell]
            sizes[term] += 1
            first, stop = np.uint32(firsts[term]), np.uint32(firsts[term] + sizes[term])
            owners[stop - 1], held[stop - 1] = place, value
            for other in range(first, stop):
                products[owners[other]] += value * held[other]
    for item in chosen:
        for term in columns[starts[item] : starts[item + 1]]:
            sizes[term] = 0
    return gram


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
