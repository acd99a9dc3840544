"""Learns how to combine members' lists: logistic regression on which of two items was hidden."""

from collections.abc import Callable

import numpy as np

from recsys.hybrid import DEPTH, Combiner, Pool
from recsys.matrices import Csr, Floats, Ints, Mask, row_sums

_COMPARISONS = 100_000
_FOCUS = 1.5  # items are drawn by their best rank to this negative power: the top matters most
_C_PER_HIT = 0.05  # regularisation follows the evidence, however often it is resampled
_BLOCK = 2**15


def learn(pool: Pool, hidden: Csr, measure: Callable[[Floats], Floats]) -> Combiner:
    """Return the regression, or the best member alone if that does as well on unseen users.

    `pool` and `hidden` are the validation fold's. `measure` gives each user's accuracy.
    """
    hit = np.asarray(hidden[pool.fold.users[pool.rows], pool.items.copy()], bool)
    usable = _usable(pool)
    alone = [_member(index) for index in range(pool.ranks.shape[1])]
    values = [measure(member(pool)).mean() for member in alone]
    best = alone[np.argmax(values)]

    # Each half of the users is scored by a regression on the other half.
    features, half = _Features(pool), pool.rows % 2 == 0
    first, second = (_fit(features, hit, usable & side) for side in (~half, half))
    crossed = np.where(half, features.scores(first), features.scores(second))
    if measure(crossed).mean() <= max(values):
        return best
    weights = _fit(features, hit, usable)
    return lambda other: _Features(other, features.means).scores(weights)


def _member(index: int) -> Combiner:
    return lambda pool: 1 / pool.ranks[:, index]


def _usable(pool: Pool) -> Mask:
    """Leave out items with no training row, unless all are so.

    In a catalogue of interacted items such an item must be hidden, and the regression would
    learn that giveaway. It treats these items as it does those with one user.
    """
    trained = row_sums(pool.fold.train.T)[pool.items] > 0
    return trained if trained.any() else ~trained


class _Features:
    """Each member's evidence, alone and times the item's popularity and the user's history."""

    def __init__(self, pool: Pool, means: Floats | None = None) -> None:
        """`means` are the validation fold's: a list must not depend on who else is tested."""
        self.pool, train = pool, pool.fold.train
        sizes = np.abs(pool.scores)
        self._top = np.full((len(pool.fold.users), sizes.shape[1]), 1e-30, np.float32)
        firsts = np.flatnonzero(np.diff(pool.rows, prepend=-1))
        if len(firsts):
            self._top[pool.rows[firsts]] += np.maximum.reduceat(sizes, firsts)
        listed = np.maximum(np.isfinite(pool.ranks).sum(axis=0), 1)
        self.means = sizes.sum(axis=0, dtype=float) / listed + 1e-30 if means is None else means
        self._popularity = np.log(np.maximum(row_sums(train.T), 1))
        self._history = np.log1p(row_sums(train)[pool.fold.users])

    def at(self, pairs: Ints | slice) -> Floats:
        pool = self.pool
        ranks, scores, rows = pool.ranks[pairs], pool.scores[pairs], pool.rows[pairs]
        evidence = np.hstack(
            [
                np.isfinite(ranks),
                np.log((DEPTH + 1) / np.minimum(ranks, DEPTH + 1)),
                scores / self._top[rows],
                np.log1p(np.maximum(scores, 0) / self.means.astype(np.float32)),
            ]
        )
        popularity = self._popularity[pool.items[pairs], None]
        history = self._history[rows, None]
        context = [popularity, popularity**2, popularity * history]
        return np.hstack([evidence, evidence * popularity, evidence * history, *context])

    def scores(self, weights: Floats) -> Floats:
        starts = range(0, max(len(self.pool.rows), 1), _BLOCK)
        sums = [self.at(slice(start, start + _BLOCK)) @ weights for start in starts]
        return np.logaddexp(0, np.concatenate(sums))  # positive, in the same order


def _fit(features: _Features, hit: Mask, usable: Mask) -> Floats:
    from sklearn.linear_model import LogisticRegression  # slow to import

    better, worse = _comparisons(features.pool, hit, usable)
    gaps = (features.at(better) - features.at(worse)).astype(float)
    if len(gaps) < 2:
        return np.zeros(gaps.shape[1])
    scale = np.sqrt(np.square(gaps).mean(axis=0)) + 1e-6
    signs = np.resize([1, -1], len(gaps))  # the regression needs examples of both outcomes
    strength = _C_PER_HIT * (hit & usable).sum() / len(gaps)
    regression = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cholesky")
    return regression.fit(gaps / scale * signs[:, None], signs).coef_[0] / scale


def _comparisons(pool: Pool, hit: Mask, usable: Mask) -> tuple[Ints, Ints]:
    """Draw pairs of a hit and a miss of one user. Both are drawn alike, so rank cannot tell."""
    chance = usable * pool.ranks.min(axis=1).astype(float) ** -_FOCUS
    hits = np.flatnonzero(hit & usable)
    if not len(hits):
        return hits, hits
    rng = np.random.default_rng(0)
    # Metrics count each user once, so users with many hits should not have the only say.
    share = chance[hits] / np.sqrt(np.bincount(pool.rows[hits])[pool.rows[hits]])
    better = rng.choice(hits, min(_COMPARISONS, 20 * len(hits)), p=share / share.sum())
    totals, users = np.bincount(pool.rows, chance), pool.rows[better]
    points = (totals.cumsum() - totals)[users] + rng.random(len(users)) * totals[users]
    worse = np.searchsorted(chance.cumsum()[:-1], points)
    return better[~hit[worse]], worse[~hit[worse]]
