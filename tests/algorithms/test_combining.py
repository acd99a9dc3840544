"""The search for settings, and the hybrid's combiners."""

from dataclasses import replace

import numpy as np
import pytest

from recsys.algorithms import Ease
from recsys.combiner import learn
from recsys.content import Content
from recsys.contract import Fold
from recsys.errors import Problem
from recsys.harness import recommend
from recsys.hybrid import POOLED_DEPTH, Pool, continued, rank_fusion
from recsys.matrices import Csr, diagonal
from recsys.topk import top_k
from recsys.tuning import BUDGET, at_edge, best, search
from tests.algorithms.worlds import fold_of

USERS, ITEMS = 400, 200


def test_the_search_climbs_to_the_peak_within_its_budget():
    space = {"x": (1, 2, 4, 8, 16), "kind": ("a", "b", "c")}
    trials = search({"x": 8, "kind": "a"}, space, lambda it: (it["kind"] == "c") - abs(it["x"] - 2))
    assert best(trials).settings == {"x": 2, "kind": "c"}
    assert at_edge(best(trials).settings, space) == []
    assert at_edge({"x": 16, "kind": "c"}, space) == ["x"]
    assert at_edge({"share": 1.0}, {"share": (0.0, 0.5, 1.0)}) == []
    assert len(search({"x": 0}, {"x": range(99)}, lambda it: it["x"])) == BUDGET


def test_defaults_stay_unless_something_beats_them():
    assert best(search({"x": 2}, {"x": (1, 2, 3)}, lambda _: 0.5)).settings == {"x": 2}


def test_ease_says_at_once_that_it_cannot_fit():
    huge = diagonal(400_000)
    with pytest.raises(Problem, match=r"400,000 x 400,000 needs about [\d,.]+ GB"):
        recommend(Ease(), Fold(huge, np.arange(1), huge), Content(), 10)


def test_rank_fusion_by_hand():
    lists = [top_k(np.array([scores]), 2) for scores in ([3.0, 2, 1], [1.0, 2, 3])]
    pool = Pool.of(fold_of([[0, 0, 0]]), lists)
    fused = pool.ranked(rank_fusion([1, 2])(pool), 3)
    assert fused.rows() == [[1, 2, 0]]
    assert fused.scores == pytest.approx([3 / 62, 2 / 61, 1 / 61])
    assert pool.ranked(rank_fusion([1, 0])(pool), 3).rows() == [[0, 1]]


class Trial:
    """A fold whose members each see the hidden pairs as well as their `skill` says."""

    def __init__(self, seed, skills, train, hidden=None):
        rng = np.random.default_rng(seed)
        self.hidden = rng.random((USERS, ITEMS)) < 0.03 if hidden is None else hidden
        noisy = [skill * self.hidden + rng.normal(size=(USERS, ITEMS)) for skill in skills]
        pool = Pool.of(fold_of(train), [top_k(np.exp(scores), POOLED_DEPTH) for scores in noisy])
        self.pool = replace(pool, scores=np.exp(noisy)[:, pool.rows, pool.items].astype(np.float32))

    def measure(self, scores):
        lists = self.pool.ranked(scores, 5).rows()
        return np.array(
            [row[items].sum() / 5 for row, items in zip(self.hidden, lists, strict=True)]
        )


def learnt_and_alone(skills, train, hidden=None):
    validation, test = (Trial(seed, skills, train, hidden) for seed in (0, 1))
    combine = learn(validation.pool, Csr(validation.hidden), validation.measure).combine
    alone = max(test.measure(1 / ranks).mean() for ranks in test.pool.ranks)
    return test.measure(combine(test.pool)).mean(), alone


def training(density):
    return np.random.default_rng(2).random((USERS, ITEMS)) < density


def test_useless_members_cost_next_to_nothing():
    learnt, alone = learnt_and_alone([2, 0, 0, 0], training(0.1))
    assert learnt >= 0.98 * alone


def test_it_leans_on_the_member_that_knows_little_known_items():
    rare = np.arange(ITEMS) % 2 == 0
    learnt, alone = learnt_and_alone([2.5 * rare, 2.5 * ~rare], training(np.where(rare, 0.01, 0.3)))
    assert learnt > 1.15 * alone


def test_having_no_training_row_gives_nothing_away():
    """Here every item without a training row is hidden for half the users."""
    train, hidden = training(0.05), np.random.default_rng(3).random((USERS, ITEMS)) < 0.02
    train[:, :10], hidden[::2, :10] = False, True
    learnt, alone = learnt_and_alone([0, 0], train, hidden)
    assert learnt < 3 * alone < 0.25


def test_trees_are_chosen_for_what_a_regression_cannot_learn():
    """The hidden pairs are those to which the first member gives a middling score."""

    def trial(seed):
        found = Trial(seed, [0, 0], training(0.1))
        middling = np.abs(np.log(found.pool.scores[0]) - 1.4) < 0.12
        found.hidden[:] = False
        found.hidden[found.pool.rows[middling], found.pool.items[middling]] = True
        return found

    validation, test = trial(0), trial(1)
    learnt = learn(validation.pool, Csr(validation.hidden), validation.measure)
    assert learnt.method == "trees"
    assert test.measure(learnt.combine(test.pool)).mean() > 1.1 * learnt.values["regression"]


def test_a_member_that_knows_everything_is_chosen_alone_or_equalled():
    learnt, alone = learnt_and_alone([50, 0, 0], training(0.1))
    assert learnt == pytest.approx(alone, rel=0.005)


def test_a_list_goes_on_with_the_best_members_other_items():
    lists, spare = top_k(np.array([[0, 2.0, 0, 1]]), 2), top_k(np.array([[1.0, 4, 3, 2]]), 4)
    assert continued(lists, spare, 3).rows() == [[1, 3, 2]]
    assert continued(lists, spare, 1).rows() == [[1]]
