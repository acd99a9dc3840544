"""Combines several recommenders' lists into one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from recsys.contract import Fold
from recsys.matrices import Floats, Ints, from_rows
from recsys.topk import Product, Ranking, top_k

DEPTH = 100  # how far down its members' lists a hybrid looks, at the least
_FUSION_OFFSET = 60  # as in Cormack, Clarke and Buettcher (2009)


@dataclass(frozen=True)
class Pool:
    """Every (user, item) that some member lists, in order of user, and what is known of each."""

    fold: Fold
    rows: Ints
    """Positions in `fold.users`."""
    items: Ints
    ranks: Floats
    """Pairs x members; infinite where the member does not list the pair."""
    scores: Floats
    """Pairs x members; 0 where it does not."""

    @classmethod
    def of(cls, fold: Fold, lists: Sequence[Ranking]) -> Self:
        width, users = fold.train.shape[1], np.arange(len(fold.users))
        cells = [np.repeat(users, one.lengths) * width + one.columns for one in lists]
        pairs, places = np.unique(np.concatenate(cells), return_inverse=True)
        ranks = np.full((len(pairs), len(lists)), np.inf, np.float32)
        scores = np.zeros_like(ranks)
        ends = np.cumsum([len(own) for own in cells])
        for member, (one, own) in enumerate(zip(lists, np.split(places, ends), strict=False)):
            ranks[own, member], scores[own, member] = one.ranks, one.scores
        return cls(fold, pairs // width, pairs % width, ranks, scores)

    def ranked(self, scores: Floats, k: int) -> Ranking:
        """Return each user's k pairs with the highest positive scores."""
        lengths = np.bincount(self.rows, minlength=len(self.fold.users))
        matrix = from_rows(lengths, self.items, scores, self.fold.train.shape[1])
        return top_k(Product.of(matrix), k)


Combiner: TypeAlias = Callable[[Pool], Floats]


def rank_fusion(weights: Sequence[float]) -> Combiner:
    return lambda pool: (np.array(weights) / (_FUSION_OFFSET + pool.ranks)).sum(axis=1)
