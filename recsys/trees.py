"""Boosted trees that rank the top of the regression's lists anew."""

from math import ceil
from typing import Any

import numpy as np

from recsys.evidence import Evidence
from recsys.learners import side_by_side
from recsys.matrices import Floats, Mask

FEWEST_HITS = 500  # with fewer to learn from, trees follow noise
_SHORTLIST = 30
_MISSES_PER_HIT = 12
_MOST_ROWS = 120_000
_BLOCK = 2**14
_REGRESSIONS_SAY = 0.5


class Shortlist:
    """Each user's best pairs by the regression, as the trees see them."""

    def __init__(self, evidence: Evidence, by_regression: Floats) -> None:
        pool = evidence.pool
        best = pool.best(positive(by_regression), _SHORTLIST)
        self.pairs, ranks = best.columns, best.ranks
        scores = by_regression[self.pairs]
        self._behind = scores - scores[np.arange(len(ranks)) - ranks + 1]
        features = [pool.scores[:, self.pairs], evidence.over_top(self.pairs)]
        features += [evidence.context(self.pairs), self._behind, ranks.astype(float)]
        self._features = np.ascontiguousarray(np.vstack(features, dtype=np.float32).T)

    def fit(self, hit: Mask, usable: Mask) -> Any:
        from recsys.scikit import HistGradientBoostingClassifier

        hit, usable = hit[self.pairs], usable[self.pairs]
        hits, misses = (usable & hit).sum(), (usable & ~hit).sum()
        chance = np.where(hit, 1.0, min(1, _MISSES_PER_HIT * hits / misses)) * usable
        chance *= min(1, _MOST_ROWS / chance.sum())
        rows = np.random.default_rng(0).random(len(hit)) < chance
        trees = HistGradientBoostingClassifier(
            max_iter=40,  # twice as many, in steps half as long, gain 0.2% on validation
            learning_rate=0.2,
            max_leaf_nodes=12,
            min_samples_leaf=100,
            l2_regularization=10,
            max_features=0.3,
            max_bins=63,
            early_stopping=False,
            random_state=0,
        )
        return trees.fit(self._features[rows], hit[rows])

    def scores(self, trees: Any, wanted: Mask | slice = slice(None)) -> Floats:
        """Return the scores of some of `pairs`. The regression keeps a say, which steadies them."""
        if not len(features := self._features[wanted]):
            return np.empty(0)
        # Each tree reads every row, so a block should stay in the cache.
        blocks = np.array_split(features, ceil(len(features) / _BLOCK))
        scores = np.concatenate(side_by_side(trees.decision_function, blocks))
        return scores + _REGRESSIONS_SAY * self._behind[wanted]


def positive(scores: Floats) -> Floats:
    """Return positive numbers in the same order."""
    return np.where(scores < 0, 1 / (1 - np.minimum(scores, 0)), 1 + scores)
