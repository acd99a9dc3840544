"""A logistic regression on which of two pairs of a user was hidden."""

import numpy as np

from recsys.evidence import Evidence
from recsys.hybrid import Pool
from recsys.machine import in_blocks
from recsys.matrices import Floats, Ints, Mask

_COMPARISONS = 30_000
_FOCUS = 1.5  # items are drawn by their best rank to this negative power: the top matters most
_C_PER_HIT = 0.05  # regularisation follows the evidence, however often it is resampled
_LEAN, _HITS_TO_HALVE_LEAN = 6, 100


def fit_regression(evidence: Evidence, hit: Mask, usable: Mask, accuracies: Floats) -> Floats:
    """Return the weights of `_features`.

    With few hits to learn from, it leans on a plain sum of the members' scores, by `accuracies`.
    """
    shares = (accuracies / max(accuracies.max(), 1e-30)) ** 4
    lean = _LEAN / (1 + (hit & usable).sum() / _HITS_TO_HALVE_LEAN)
    weights = _fitted(evidence, hit, usable)
    weights[evidence.members_over_top] += lean * shares / max(shares.sum(), 1)
    return weights


def _fitted(evidence: Evidence, hit: Mask, usable: Mask) -> Floats:
    from recsys.scikit import LogisticRegression

    better, worse = _comparisons(evidence.pool, hit, usable)
    gaps = _features(evidence, better)
    gaps -= _features(evidence, worse)
    if len(better) < 2:
        return np.zeros(len(gaps))
    scale = np.sqrt(np.einsum("fp,fp->f", gaps, gaps, dtype=float) / len(better)) + 1e-6
    signs = np.resize([1, -1], len(better))  # the regression needs examples of both outcomes
    examples = np.divide(gaps.T, scale, order="C")
    examples *= signs[:, None]
    strength = _C_PER_HIT * (hit & usable).sum() / len(better)
    regression = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cholesky")
    return regression.fit(examples, signs).coef_[0] / scale


def regression_scores(evidence: Evidence, weights: Floats) -> Floats:
    """Return `weights @ _features` for the whole pool, without making the features."""
    own_weights = weights.astype(np.float32)

    def block(start: int, stop: int) -> Floats:
        pairs = slice(start, stop)
        members, context = evidence.of_members(pairs), evidence.context(pairs)
        of_members, of_context = np.split(own_weights, [3 * len(members)])
        # Unlike BLAS, einsum gives a pair the same sum wherever it is in the block.
        sums = np.einsum("kf,fp->kp", of_members.reshape(3, -1), members)
        alone = sums[0] + np.einsum("f,fp->p", of_context, _of_context(context))
        return alone + sums[1] * context[0] + sums[2] * context[1]

    pairs = len(evidence.pool.rows)
    return np.concatenate(in_blocks(block, pairs, pairs * len(weights)))


def _features(evidence: Evidence, pairs: Ints) -> Floats:
    """Each member's evidence, alone and times the user's history and the item's popularity."""
    members, context = evidence.of_members(pairs), evidence.context(pairs)
    return np.vstack([members, members * context[0], members * context[1], _of_context(context)])


def _of_context(context: Floats) -> Floats:
    history, popularity = context[:2]
    return np.vstack([context[1:], popularity**2, popularity * history])


def _comparisons(pool: Pool, hit: Mask, usable: Mask) -> tuple[Ints, Ints]:
    """Draw pairs of a hit and a miss of one user. Both are drawn alike, so rank cannot tell."""
    chance = usable * pool.ranks.min(axis=0).astype(float) ** -_FOCUS
    hits = np.flatnonzero(hit & usable)
    if not len(hits):
        return hits, hits
    rng = np.random.default_rng(0)
    # Metrics count each user once, so users with many hits should not have the only say.
    share = chance[hits] / np.sqrt(np.bincount(pool.rows[hits])[pool.rows[hits]])
    better = np.sort(rng.choice(hits, min(_COMPARISONS, 20 * len(hits)), p=share / share.sum()))
    totals, users = np.bincount(pool.rows, chance), pool.rows[better]
    points = (totals.cumsum() - totals)[users] + rng.random(len(users)) * totals[users]
    worse = np.searchsorted(chance.cumsum()[:-1], points)
    return better[~hit[worse]], worse[~hit[worse]]
