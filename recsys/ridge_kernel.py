"""The compiled loops behind `recsys.ridge`: one small regression for each item."""

import numpy as np
from numba import njit

from recsys.kernel import Dense, Floats, Indices, Sparse, compiled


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


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _solve(lower: Dense, values: Floats) -> None:
    """Solve in place by Cholesky's method. LAPACK would bring threads of its own to each call."""
    size, solution = len(values), values.astype(np.float64)
    for i in range(size):
        row = lower[i]
        for j in range(i + 1):
            other, rest = lower[j], row[j]
            for at in range(j):
                rest -= row[at] * other[at]
            row[j] = np.sqrt(rest) if i == j else rest / other[j]
        for at in range(i):
            solution[i] -= row[at] * solution[at]
        solution[i] /= row[i]
    for i in range(size - 1, -1, -1):
        solution[i] /= lower[i, i]
        values[i] = solution[i]
        for at in range(i):
            solution[at] -= lower[i, at] * solution[i]
