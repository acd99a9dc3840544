"""From any recommender's scores to ranked lists: exclusion, ties and the cut."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from recsys.cells import at_cells
from recsys.content import Content
from recsys.contract import Algorithm, Fold, Scorer
from recsys.errors import Problem
from recsys.matrices import Csr, with_values
from recsys.topk import Product, Ranking, Scores, top_k

_DENSE_CELLS = 2**23  # 32 MB of scores at a time
_PRODUCT_ROWS = 2**13  # a product is never held whole, so its blocks can be tall


def recommend(model: Algorithm, fold: Fold, content: Content, k: int) -> Ranking:
    """Return up to k items for each of `fold.users`. The lower item wins a tie."""
    return rank(model, model.fit(fold.training(model.event_columns), content), fold, k)


def recommend_all(
    model: Algorithm, folds: Sequence[Fold], content: Content, k: int
) -> Iterator[Ranking]:
    """Do the same for each fold, letting the model share work between them."""
    return rank_all(model, model.fit_all(folds, content), ([(fold, k)] for fold in folds))


def rank_all(
    model: Algorithm, fits: Iterable[Scorer], asked: Iterable[Sequence[tuple[Fold, int]]]
) -> Iterator[Ranking]:
    """Yield the lists asked of each fit: for some folds that share its data, each to its length."""
    for score, folds in zip(fits, asked, strict=True):
        yield from (rank(model, score, fold, k) for fold, k in folds)


def rank(model: Algorithm, score: Scorer, fold: Fold, k: int) -> Ranking:
    """Return a fitted model's lists; for a fold with `pairs`, those cells and their scores."""
    if k < 1:
        raise Problem(f"a list's length must be 1 or more, not {k}")
    items = fold.train.shape[1]
    blocks: list[Ranking] = []
    waiting, height = fold.users, max(1, _DENSE_CELLS // max(items, 1))
    while len(waiting) or not blocks:
        users, waiting = waiting[:height], waiting[height:]
        scores = _checked(score(model.histories(fold, users)), (len(users), items))
        if fold.pairs is None:
            blocks.append(top_k(scores, k, fold.exclude[users], fold.candidates))
        else:
            blocks.append(at_cells(scores, fold.pairs[users]))
        if isinstance(scores, Product) and scores.base is None:
            height = max(height, _PRODUCT_ROWS)
    return Ranking.stack(blocks)


def _checked(scores: Scores | sparse.sparray, shape: tuple[int, int]) -> Scores:
    if isinstance(scores, Product):
        return scores
    matrix: Any
    try:
        if sparse.issparse(scores):
            matrix = Csr(scores, dtype=np.float32)
        else:
            matrix = np.asarray(scores, np.float32)
    except (TypeError, ValueError) as error:
        raise Problem(f"its scores are not an array of numbers: {error}") from error
    if matrix.shape != shape:
        raise Problem(f"its scores have shape {matrix.shape}, not (users, items) = {shape}")
    values = matrix.data if sparse.issparse(matrix) else matrix
    if not values.max(initial=0) < np.inf:
        raise Problem("its scores hold NaN or +inf; give -inf to an item that must not be listed")
    if sparse.issparse(matrix):  # the kernel bars an item by a factor of 0, and -inf * 0 is NaN
        return Product.of(with_values(matrix, np.maximum(values, np.finfo(np.float32).min)))
    return matrix
