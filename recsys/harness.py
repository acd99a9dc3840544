"""From any recommender's scores to ranked lists: exclusion, ties and the cut."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recsys.content import Content
from recsys.contract import Recommender
from recsys.errors import Problem
from recsys.matrices import Csr, Ints, Mask, one_hot
from recsys.topk import Product, Ranking, Scores, top_k

_DENSE_CELLS = 2**24  # 64 MB of scores at a time
_PRODUCT_ROWS = 2**13  # a product is never held whole, so its blocks can be tall


@dataclass(frozen=True)
class Fold:
    """One task for a recommender. It holds no hidden pair, so it cannot pass one on."""

    train: Csr
    """All users x items, binary."""
    users: Ints
    """The rows of `train` that get a list."""
    exclude: Csr
    """All users x items: the cells that no list may hold."""
    candidates: Mask | None = None
    """The items that lists may hold, by default all."""


def recommend(recommender: Recommender, fold: Fold, content: Content, k: int) -> Ranking:
    """Return up to k items for each of `fold.users`. The lower item wins a tie."""
    if k < 1:
        raise Problem(f"a list's length must be 1 or more, not {k}")
    score = recommender.fit(fold.train, content)
    items = fold.train.shape[1]
    blocks: list[Ranking] = []
    waiting, height = fold.users, max(1, _DENSE_CELLS // items)
    while len(waiting) or not blocks:
        users, waiting = waiting[:height], waiting[height:]
        scores = _checked(score(users), (len(users), items))
        blocks.append(top_k(scores, k, fold.exclude[users], fold.candidates))
        if isinstance(scores, Product):
            height = max(height, _PRODUCT_ROWS)
    return Ranking(
        np.concatenate([block.lengths for block in blocks]),
        np.concatenate([block.columns for block in blocks]),
        np.concatenate([block.scores for block in blocks]),
        items,
    )


def _checked(scores: Scores | sparse.sparray, shape: tuple[int, int]) -> Scores:
    if np.shape(scores) != shape:
        raise Problem(f"its scores have shape {np.shape(scores)}, not (users, items) = {shape}")
    if isinstance(scores, Product):
        return scores
    if sparse.issparse(scores):
        matrix = Csr(scores, dtype=np.float32)
        _refuse_nan(matrix.data)
        return Product(one_hot(np.arange(shape[0]), shape[0]), matrix)
    dense = np.asarray(scores, np.float32)
    _refuse_nan(dense)
    return dense


def _refuse_nan(values: np.ndarray) -> None:
    if not values.max(initial=0) < np.inf:
        raise Problem("its scores hold NaN or +inf; give -inf to an item that must not be listed")
