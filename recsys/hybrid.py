"""The pool of several recommenders' lists, which a hybrid ranks anew."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self, TypeAlias

import numpy as np

from recsys.contract import Fold
from recsys.matrices import Csr, Floats, Ints, Mask, from_rows, with_values
from recsys.topk import Product, Ranking, top_k

FUSED_DEPTH = 100  # how far down its members' lists rank fusion looks, at the least
POOLED_DEPTH = 25  # and a learnt hybrid, whose members then score all that they did not list
_FUSION_OFFSET = 60  # as in Cormack, Clarke and Buettcher (2009)


@dataclass(frozen=True)
class Pool:
    """Every (user, item) that some member lists, in order of user and item, with its evidence."""

    fold: Fold
    rows: Ints
    """Positions in `fold.users`."""
    items: Ints
    ranks: Floats
    """Members x pairs; infinite where the member does not list the pair."""
    scores: Floats
    """Each member's score of every pair, and then any further scores that they give, x pairs."""

    @classmethod
    def of(cls, fold: Fold, lists: Sequence[Ranking]) -> Self:
        """Its scores are those in the lists, and 0 where a member does not list the pair."""
        listed = (with_values(one.matrix(), np.ones(len(one.columns), bool)) for one in lists)
        cells = reduce(lambda one, other: one + other, listed).copy()
        cells.sort_indices()
        ranks = np.full((len(lists), cells.nnz), np.inf, np.float32)
        scores = np.zeros_like(ranks)
        for member, one in enumerate(lists):
            own = _positions(cells, one)
            ranks[member, own], scores[member, own] = one.ranks, one.scores
        rows = np.repeat(np.arange(len(fold.users), dtype=np.int32), np.diff(cells.indptr))
        return cls(fold, rows, cells.indices, ranks, scores)

    @cached_property
    def lengths(self) -> Ints:
        return np.bincount(self.rows, minlength=len(self.fold.users))

    def cells(self) -> Csr:
        """Return the pairs as all users x items. `fold.users` must be rising."""
        height, width = self.fold.train.shape
        lengths = np.zeros(height, int)
        lengths[self.fold.users] = self.lengths
        return from_rows(lengths, self.items, np.ones(len(self.items), np.float32), width)

    def part(self, members: Mask, scores: Mask, users: int) -> Self:
        """Return the pool that some members would make for the first users, with some scores."""
        ranks = self.ranks[members, : np.searchsorted(self.rows, users)]
        listed = np.flatnonzero(np.isfinite(ranks).any(axis=0))
        return type(self)(
            replace(self.fold, users=self.fold.users[:users]),
            self.rows[listed],
            self.items[listed],
            ranks.take(listed, axis=1),
            self.scores[scores].take(listed, axis=1),
        )

    def best(self, values: Floats, k: int) -> Ranking:
        """Return each user's k pairs with the highest positive values, as places in the pool."""
        starts = self.lengths.cumsum() - self.lengths
        own_places = np.arange(len(values)) - starts[self.rows]
        matrix = from_rows(self.lengths, own_places, values, self.lengths.max(initial=1))
        found = top_k(Product.of(matrix), k)
        return replace(found, columns=found.columns + np.repeat(starts, found.lengths))

    def ranked(self, values: Floats, k: int) -> Ranking:
        """Return the same as lists of items."""
        found = self.best(values, k)
        return replace(found, columns=self.items[found.columns], width=self.fold.train.shape[1])


def _positions(cells: Csr, lists: Ranking) -> Ints:
    """Return where each entry of some lists is among the stored cells."""
    numbered = with_values(cells, np.arange(cells.nnz))
    rows = np.repeat(np.arange(cells.shape[0]), lists.lengths)
    return numbered[rows, lists.columns] if len(rows) else rows


Combiner: TypeAlias = Callable[[Pool], Floats]
"""Gives each pair of a pool a value. Higher is better, and only positive ones are listed."""


def rank_fusion(weights: Sequence[float]) -> Combiner:
    return lambda pool: (np.array(weights)[:, None] / (_FUSION_OFFSET + pool.ranks)).sum(axis=0)


def continued(lists: Ranking, spare: Ranking, k: int) -> Ranking:
    """Return lists that go on, up to k, with the spare ones' other items. Scores are 1 / rank."""
    # Values that fall with rank and stay positive. All the first outweigh all the spare.
    first = with_values(lists.matrix(), (4 * k - lists.ranks).astype(np.float32))
    then = with_values(spare.matrix(), (2 * k - spare.ranks).astype(np.float32))
    found = top_k(Product.of(first.maximum(then)), k)
    return replace(found, scores=(1 / found.ranks).astype(np.float32))
