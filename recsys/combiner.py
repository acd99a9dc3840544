"""Chooses how to combine: the best member alone, a regression or boosted trees.

Each is judged on validation users that it has not learnt from: either half, by the other.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal

import numpy as np

from recsys.evidence import Evidence
from recsys.hybrid import Combiner, Pool
from recsys.learners import side_by_side
from recsys.matrices import Csr, Floats, Mask, row_sums
from recsys.regression import fit_regression, regression_scores
from recsys.trees import FEWEST_HITS, Shortlist, positive

Method = Literal["best member", "regression", "trees"]


@dataclass(frozen=True)
class Learnt:
    method: Method
    combine: Combiner
    best_member: int
    values: dict[Method, float]
    """The accuracy of each method that was tried."""


def learn(
    pool: Pool,
    hidden: Csr,
    measure: Callable[[Floats], Floats],
    *,
    knows_behaviour: bool = True,
    tries_trees: bool = True,
) -> Learnt:
    """`pool` and `hidden` are the validation fold's. `measure` gives each user's accuracy."""
    alone = np.array([measure(1 / ranks) for ranks in pool.ranks])
    best = int(alone.mean(axis=1).argmax())
    even = np.arange(len(pool.fold.users)) % 2 == 0
    by_half = [alone[:, side].mean(axis=1) for side in (~even, even)]
    picks = [accuracies.argmax() for accuracies in by_half]
    tried: dict[Method, Floats] = {"best member": np.where(even, alone[picks[0]], alone[picks[1]])}
    combiners: dict[Method, Combiner] = {"best member": lambda other: 1 / other.ranks[best]}

    if len(pool.rows):
        means = np.abs(pool.scores).mean(axis=1, dtype=float).astype(np.float32)
        evidence_of = partial(Evidence, means=means, knows_behaviour=knows_behaviour)
        hit = np.asarray(hidden[pool.fold.users[pool.rows], pool.items.copy()], bool)
        for method, crossed, combine in _models(evidence_of, pool, hit, even[pool.rows], by_half):
            tried[method], combiners[method] = measure(crossed), combine
            if not tries_trees:
                break
    method = _choice(tried)
    values = {name: float(own.mean()) for name, own in tried.items()}
    return Learnt(method, combiners[method], best, values)


def _models(
    evidence_of: Callable[[Pool], Evidence],
    pool: Pool,
    hit: Mask,
    even: Mask,
    by_half: list[Floats],
) -> Iterator[tuple[Method, Floats, Combiner]]:
    """Yield each model's values of this pool, each half by the other, and its combiner."""
    evidence, usable = evidence_of(pool), _usable(pool)
    sides = ~even, even
    halves = side_by_side(
        lambda half: fit_regression(evidence, hit, usable & sides[half], by_half[half]), [0, 1]
    )
    weights = (halves[0] + halves[1]) / 2
    crossed = np.where(even, *(regression_scores(evidence, own) for own in halves))

    def by_regression(other: Pool) -> Floats:
        return positive(regression_scores(evidence_of(other), weights))

    yield "regression", positive(crossed), by_regression
    shortlist = Shortlist(evidence, crossed)
    outcomes = hit[shortlist.pairs][usable[shortlist.pairs]]
    if min(outcomes.sum(), (~outcomes).sum()) < FEWEST_HITS:
        return
    reranked = np.empty(len(shortlist.pairs))
    crossing = side_by_side(lambda side: shortlist.fit(hit, usable & side), [~even, even])
    for side, model in zip((even, ~even), crossing, strict=True):
        own = side[shortlist.pairs]
        reranked[own] = shortlist.scores(model, own)
    trees = cache(lambda: side_by_side(partial(shortlist.fit, hit), [usable])[0])

    def by_trees(other: Pool) -> Floats:
        known = evidence_of(other)
        scores = regression_scores(known, weights)
        top = Shortlist(known, scores)
        return _topped(scores, top, top.scores(trees()))

    yield "trees", _topped(crossed, shortlist, reranked), by_trees


def _topped(by_regression: Floats, top: Shortlist, by_trees: Floats) -> Floats:
    """The shortlist comes first, and then the rest in the regression's order."""
    values = positive(by_regression) / 2**20
    values[top.pairs] = positive(by_trees)
    return values


def _choice(tried: dict[Method, Floats]) -> Method:
    """The regression stays unless another is a standard error ahead.

    It spreads its trust over the members, and so suffers least if the test is unlike validation.
    """
    if "regression" not in tried or not tried["regression"].any():
        return "best member"

    def lead(method: Method) -> float:
        gaps = tried[method] - tried["regression"]
        return gaps.mean() - gaps.std() / np.sqrt(len(gaps))

    return max(tried, key=lead)  # the simplest wins a tie


def _usable(pool: Pool) -> Mask:
    """Leave out items with no training row, unless all are so.

    In a catalogue of interacted items such an item must be hidden, and a model would learn that
    giveaway.
    """
    trained = row_sums(pool.fold.train.T)[pool.items] > 0
    return trained if trained.any() else ~trained
