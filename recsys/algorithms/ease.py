"""EASE. With P = inverse(X'X + l2 I), a user's scores are X - (X P) / diag(P)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from recsys.content import Content
from recsys.contract import RECENCIES, Fold, Histories, HistoryAlgorithm, Scorer, Training
from recsys.dense import Dense, add_sparse, spread
from recsys.inverse import Change, inverse_of
from recsys.matrices import Csr, Floats, Ints, scaled
from recsys.settings import Count
from recsys.sharing import differences
from recsys.topk import Scores

# Smaller scores are rounding, between items that nothing connects. That includes items whose only
# pairs a fold hides, which the shared inverse still holds: they must not reach a list.
_NOISE = 1e-10
_TRIALS_SIDE = 2500  # the best l2 for the most used items is about the best for all


class Ease(HistoryAlgorithm):
    """Each item is a ridge regression on all the others (Steck, 2019)."""

    family = "collaborative"
    gist = "It learns, for each pair of items, how far having one points to wanting the other."
    l2: Annotated[float, Field(ge=0.01, le=1e7)] = 250.0
    max_side: Count | None = None
    """With more users and more items than this, only this many of the most used items count."""
    search = {
        "recency": RECENCIES,
        "l2": (2.5, 10.0, 25.0, 100.0, 250.0, 500.0, 1000.0, 2500.0, 10000.0),
    }

    def for_trials(self) -> Self:
        side = min(self.max_side, _TRIALS_SIDE) if self.max_side else None
        return self.model_copy(update={"max_side": side})

    def fit(self, train: Training, content: Content) -> Scorer:
        items = _counted_items(train.matrix, self.max_side)
        # Whoever caps its size wants speed, and single precision takes half the time.
        precision = np.float32 if self.max_side else float
        inverse = inverse_of(train.matrix[:, items], self.l2, precision)

        def score(histories: Histories) -> Floats:
            times_p = inverse.of(replace(histories, items=histories.items[:, items]))
            return _scores(histories.items, items, times_p, inverse.diagonal)

        return score

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Invert once, and update for the few users whom each fold changes."""
        whole, changed = differences(folds)
        touched = [np.union1d(rows, fold.users) for rows, fold in zip(changed, folds, strict=False)]
        # An update holds a few arrays of touched users x items.
        cells = max(map(len, touched), default=0) * whole.shape[1]
        is_weighted = self.recency or any(fold.weights is not None for fold in folds)
        is_cut = min(whole.shape) > (self.max_side or np.inf)  # hidden pairs must not pick items
        if not changed or is_weighted or is_cut or cells > min(whole.shape) ** 2 / 2:
            yield from super().fit_all(folds, content)
            return
        items = _counted_items(whole)
        # Doubles keep an update so exact that no trace of the pairs it removes reaches a score.
        inverse = inverse_of(whole[:, items], self.l2, float)
        for fold, users in zip(folds, touched, strict=True):
            rows = fold.train[users]
            change = inverse.change(users, (whole[users] - rows)[:, items])
            scores = _scores(rows, items, *_updated(change, inverse.diagonal))
            yield self._scorer(fold, users, scores)

    def _scorer(self, fold: Fold, users: Ints, scores: Floats) -> Scorer:
        """An update gives the scores of its own users alone, so strangers need a plain fit."""
        refitted = cache(lambda: self.fit(fold.training(), Content()))

        def score(histories: Histories) -> Scores:
            if histories.are_strangers:
                return refitted()(histories)
            return scores[np.searchsorted(users, histories.users)]

        return score


def _counted_items(train: Csr, max_side: int | None = None) -> Ints:
    """Return the items that have users, or only the most used if both sides are too long."""
    audiences = np.bincount(train.indices)
    items = np.flatnonzero(audiences)
    if max_side and min(train.shape[0], len(items)) > max_side:
        return np.sort(np.argsort(-audiences, kind="stable")[:max_side])
    return items


def _scores(rows: Csr, items: Ints, times_p: Dense, diagonal: Dense) -> Floats:
    """X - (X P) / diag(P) is (X P - X diag(P)) / -diag(P). P is over `items` alone."""
    add_sparse(times_p, scaled(rows[:, items].astype(times_p.dtype), columns=-diagonal))
    return spread(times_p, -diagonal, items, rows.shape[1], _NOISE)


def _updated(change: Change, diagonal: Dense) -> tuple[Dense, Dense]:
    """Take some users' rows out of P and put others in, by the Woodbury identity, twice.

    With A the old rows and B = A - M the new, and R and S lower triangular:

        without A:  P1 = P + removed' removed,  removed = R A P,  R'R = inverse(I - A P A')
        with B:     P2 = P1 - added' added,     added = S B P1,   S'S = inverse(I + B P1 B')

    Neither is formed. This returns what the users' scores need: B P2 = S' added, and diag(P2).
    It overwrites the change's large arrays.
    """
    from scipy.linalg.blas import dgemm, dtrmm  # NumPy's BLAS would bring rival threads

    def times(root: Dense, rows: Dense, *, transposed: bool = False) -> Dense:
        """Return `root`, or its transpose, times `rows`, which it may overwrite."""
        return dtrmm(1, root, rows.T, side=1, lower=1, trans_a=not transposed, overwrite_b=1).T

    def squares(rows: Dense) -> Dense:
        """Return diag(rows' rows)."""
        whole = change.over_items(rows)
        return np.einsum("ij,ij->j", whole, whole)

    identity = np.eye(len(change.a_p))
    b_p = np.subtract(change.a_p, change.m_p, out=change.m_p)
    b_p_a = change.a_p_a - change.m_p_a
    b_p_b = b_p_a - change.m_p_a.T + change.m_p_m

    root = _inverse_root(identity - change.a_p_a)  # R
    removed, link = times(root, change.a_p), times(root, b_p_a.T)  # link = removed B'
    b_p1 = dgemm(1, removed.T, link, 1, b_p.T, overwrite_c=1).T  # B P1 = B P + link' removed
    # S, from B P1 B' = B P B' + link' link.
    root = _inverse_root(dgemm(1, link, link, 1, identity + b_p_b, trans_a=1))
    added = times(root, b_p1)
    diagonal = diagonal + squares(removed) - squares(added)
    return change.over_items(times(root, added, transposed=True)), diagonal


def _inverse_root(matrix: Dense) -> Dense:
    """Return the lower triangular R for which R'R is the inverse of a positive definite matrix."""
    from scipy import linalg

    return linalg.lapack.dtrtri(linalg.cholesky(matrix, lower=True), lower=1)[0]
