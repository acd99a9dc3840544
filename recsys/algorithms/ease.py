"""EASE. With P = inverse(X'X + l2 I), a user's scores are X - (X P) / diag(P)."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field
from scipy import sparse

from recsys.content import Content
from recsys.contract import RECENCIES, Fold, Histories, HistoryAlgorithm, Scorer, Training
from recsys.dense import Dense, counts, product, spread
from recsys.machine import require_memory
from recsys.matrices import Csr, Floats, Ints, scaled
from recsys.settings import Count
from recsys.sharing import differences

# Smaller scores are rounding, between items that nothing connects. That includes items whose only
# pairs a fold hides, which the shared inverse still holds: they must not reach a list.
_NOISE = 1e-10
_TRIALS_SIDE = 2500  # the best l2 for the most used items is about the best for all
_BLOCK_CELLS = 2**23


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
        # Whoever caps its size wants speed, and single precision takes half the time.
        precision = np.float32 if self.max_side else float
        inverse = _Inverse(train.matrix, self.l2, self.max_side, precision)

        def score(histories: Histories) -> Floats:
            return inverse.scores(histories.items, inverse.of(histories), inverse.diagonal)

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
        inverse = _Inverse(whole, self.l2)
        for fold, users in zip(folds, touched, strict=True):
            updated = _updated(inverse, users, whole[users], fold.train[users])
            yield self._with_strangers(updated, fold)

    def _with_strangers(self, updated: Scorer, fold: Fold) -> Scorer:
        """An update holds the scores of its own users alone, so strangers need a plain fit."""
        refitted = cache(lambda: self.fit(fold.training(), Content()))
        return lambda histories: (refitted() if histories.are_strangers else updated)(histories)


class _Inverse:
    """P, over the items that have users. With fewer users than items, it inverts their side.

    Doubles keep a fold's update so exact that no trace of the pairs it removes reaches a score.
    """

    def __init__(
        self, train: Csr, l2: float, max_side: int | None = None, precision: type = float
    ) -> None:
        from scipy import linalg

        self._l2 = l2
        audiences = np.bincount(train.indices)
        self.items = np.flatnonzero(audiences)
        if max_side and min(train.shape[0], len(self.items)) > max_side:
            self.items = np.sort(np.argsort(-audiences, kind="stable")[:max_side])
        self._train = train[:, self.items]
        self._by_item = self._train.T.tocsr()
        self._on_items = len(self.items) <= train.shape[0]
        side = min(self._train.shape)
        require_memory(
            side**2 * 8 * 2,
            f"inverting a matrix of {side:,} x {side:,}",
            "set max_side, or list the recommenders without it",
        )
        sides = self._by_item, self._train
        gram = counts(*sides if self._on_items else reversed(sides))
        gram = gram.astype(precision, copy=False)
        gram[np.diag_indices(side)] += l2
        # The matrix is symmetric, and its transpose is in the order that LAPACK works on in place.
        self._matrix = linalg.inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos").T
        if self._on_items:  # a fit may be kept, and only the users' side reads this again
            del self._by_item
        self.diagonal = self._matrix.diagonal() if self._on_items else self._diagonal_by_users()

    def of(self, histories: Histories) -> Dense:
        """Return the histories times P. It is quickest where they are rows of X."""
        rows = histories.items[:, self.items]
        if self._on_items:
            return product(rows, self._matrix)
        if histories.are_strangers:
            return self._through_inverse(rows)
        if (rows != self._train[histories.users]).nnz:
            shared = (rows.astype(self._matrix.dtype) @ self._by_item).toarray()
            return self._by_woodbury(rows, -shared @ self._matrix)
        return self._of_users(histories.users)

    def with_and_without(self, users: Ints, missing: Csr) -> tuple[Dense, Dense]:
        """Return these users' rows of X times P, and the same for the rows less `missing`."""
        if self._on_items:
            both = product(sparse.vstack([self._train[users], missing]), self._matrix)
            whole, part = both[: len(users)], both[len(users) :]
        else:
            whole, part = (
                np.ascontiguousarray(self._of_users(users)),
                self._through_inverse(missing),
            )
        return whole, np.subtract(whole, part, out=part)

    def _of_users(self, users: Ints) -> Dense:
        """With Q the users' inverse, X P = Q X."""
        return product(self._by_item, self._matrix[users].T).T

    def _through_inverse(self, rows: Csr) -> Dense:
        """For short rows M, X' Q comes first, as one bestseller would fill a row of M X'."""
        negated = np.zeros((rows.shape[0], len(self._matrix)))
        for items, through_users in self._through_users(np.unique(rows.indices)):
            negated -= product(rows[:, items], through_users)
        return self._by_woodbury(rows, negated)

    def _by_woodbury(self, rows: Csr, negated: Dense) -> Dense:
        """M P = (M - M X' Q X) / l2, given M and -M X' Q."""
        found = np.ascontiguousarray(product(self._by_item, negated.T).T)
        _add(found, rows)
        found /= self._l2
        return found

    def scores(self, rows: Csr, times_p: Dense, diagonal: Dense) -> Floats:
        """X - (X P) / diag(P) is (X P - X diag(P)) / -diag(P)."""
        _add(times_p, scaled(rows[:, self.items].astype(times_p.dtype), columns=-diagonal))
        return spread(times_p, -diagonal, self.items, rows.shape[1], _NOISE)

    def _diagonal_by_users(self) -> Dense:
        """With Q the users' inverse, P = (I - X' Q X) / l2."""
        explained = np.zeros(len(self.items))
        for items, through_users in self._through_users(np.arange(len(explained))):
            explained[items] = (self._by_item[items] * through_users).sum(axis=1)
        return (1 - explained) / self._l2

    def _through_users(self, items: Ints) -> Iterator[tuple[Ints, Dense]]:
        """Yield blocks of items, with their columns of X times the users' inverse."""
        side = len(self._matrix)
        # Each block reads the whole inverse, so blocks may grow to a quarter of its size.
        height = max(side // 4, _BLOCK_CELLS // side)
        for block in np.split(items, range(height, len(items), height)):
            yield block, product(self._by_item[block], self._matrix)


def _add(dense: Dense, matrix: Csr) -> None:
    cells = matrix.tocoo()
    dense[cells.row, cells.col] += cells.data


def _updated(inverse: _Inverse, users: Ints, before: Csr, after: Csr) -> Scorer:
    """Take some users' rows out of P and put others in, by the Woodbury identity, twice.

    With A the old rows and B the new, and R and S lower triangular:

        without A:  P1 = P + removed' removed,  removed = R A P,  R'R = inverse(I - A P A')
        with B:     P2 = P1 - added' added,     added = S B P1,   S'S = inverse(I + B P1 B')

    Neither is formed, as these users' scores need only B P2 = S' added, and diag(P2).
    """
    from scipy.linalg.blas import dgemm, dtrmm  # NumPy's BLAS would bring rival threads

    def times(root: Dense, rows: Dense, *, transposed: bool = False) -> Dense:
        """Return `root`, or its transpose, times `rows`, which it may overwrite."""
        return dtrmm(1, root, rows.T, side=1, lower=1, trans_a=not transposed, overwrite_b=1).T

    old, new = before[:, inverse.items], after[:, inverse.items]
    missing, identity = old - new, np.eye(len(users))
    old_p, new_p = inverse.with_and_without(users, missing)  # A P and B P
    # B is A less a few pairs, so its products are cheapest as A's less those of the pairs.
    old_old, missing_old = np.vsplit(product(sparse.vstack([old, missing]), old_p.T), 2)
    new_old = old_old - missing_old  # B P A'
    new_new = new_old.T - product(missing, new_p.T)  # B P B'

    root = _inverse_root(identity - old_old)  # R
    removed, link = times(root, old_p), times(root, new_old.T)  # link = removed B'
    new_p = dgemm(1, removed.T, link, 1, new_p.T, overwrite_c=1).T  # B P1 = B P + link' removed
    # S, from B P1 B' = B P B' + link' link.
    root = _inverse_root(dgemm(1, link, link, 1, identity + new_new, trans_a=1))
    added = times(root, new_p)
    squares = np.einsum("ij,ij->j", removed, removed) - np.einsum("ij,ij->j", added, added)
    scores = inverse.scores(after, times(root, added, transposed=True), inverse.diagonal + squares)
    return lambda histories: scores[np.searchsorted(users, histories.users)]


def _inverse_root(matrix: Dense) -> Dense:
    """Return the lower triangular R for which R'R is the inverse of a positive definite matrix."""
    from scipy import linalg

    return linalg.lapack.dtrtri(linalg.cholesky(matrix, lower=True), lower=1)[0]
