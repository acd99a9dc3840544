from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from recsys.content import Content
from recsys.contract import (
    NEIGHBOURS,
    RECENCIES,
    Effort,
    Fold,
    Histories,
    Scorer,
    TermAlgorithm,
    Training,
)
from recsys.matrices import Csr, Mask, only_rows, row_sums, unit_rows
from recsys.settings import Count
from recsys.text import WEIGHTINGS
from recsys.topk import Product, nearest


class Sup(TermAlgorithm):
    """Each of a user's items votes for its most similar items (Glauber and Loula, 2019)."""

    gist = "It suggests items whose descriptions resemble those of a user's items."
    effort = Effort.COUNTING
    neighbours: Count = 50
    search = {"recency": RECENCIES, "neighbours": NEIGHBOURS, "weighting": WEIGHTINGS}

    def fit(self, train: Training, content: Content) -> Scorer:
        return self._scorer(content, row_sums(train.matrix.T) > 0)

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Only the items of `fold.users` get a vote, so a scorer serves no other known user."""
        if folds:
            voters = sum(row_sums(fold.histories(fold.users).items.T) for fold in folds)
            yield from repeat(self._scorer(content, np.greater(voters, 0)), len(folds))

    def _scorer(self, content: Content, voters: Mask) -> Scorer:
        votes = self._votes(content, voters)

        def score(histories: Histories) -> Product:
            if histories.are_strangers:  # who may have any item, even one that nobody else has
                theirs = self._votes(content, row_sums(histories.items.T) > 0)
                return Product(histories.items, theirs)
            return Product(histories.items, votes)

        return score

    def _votes(self, content: Content, voters: Mask) -> Csr:
        similar = content.once(type(self), _Similar)
        return similar.rows(self.vectors(content), voters, self.neighbours)


class _Similar:
    """Keeps each item's nearest items for later folds, and for tuning's trials with fewer.

    Other folds decide which rows are filled, but nothing leaks: a row depends on content alone,
    and a user reads only the rows of their own training items. They are large, so only those of
    the latest vectors are kept.
    """

    _kept: tuple[Csr, int, Mask, Csr] | None = None  # replaced whole, as threads may share it

    def rows(self, vectors: Csr, wanted: Mask, k: int) -> Csr:
        """Return items x items, with the k largest cosines in at least the `wanted` rows."""
        kept = self._kept
        if kept is None or kept[0] is not vectors or kept[1] < k:
            kept = self._kept = None  # so that the new rows can take their memory
            kept = vectors, k, wanted, _nearest(vectors, wanted, k)
        _, depth, done, found = kept
        if (new := wanted & ~done).any():
            found = found + _nearest(vectors, new, depth)
        self._kept = vectors, depth, done | new, found
        return found if k == depth else nearest(Product.of(found), k)


def _nearest(vectors: Csr, wanted: Mask, k: int) -> Csr:
    units = unit_rows(vectors)
    return nearest(Product(only_rows(units, wanted), units.T.tocsr()), k)
