"""The metric views, on lists that the tests choose."""

from collections import defaultdict
from itertools import permutations
from math import log2
from random import Random
from statistics import mean

import pytest

from tests.evaluation.views import ITEMS, Views


@pytest.mark.parametrize(
    ("hidden", "listed", "k", "ap"),
    [
        ("abcdef", "abc", 3, 1),
        ("abc", "axy", 3, 1 / 3),
        ("abc", "a", 3, 1 / 3),
        ("c", "abc", 2, 0),
        ("bd", "abcd", 4, (1 / 2 + 2 / 4) / 2),
    ],
)
def test_average_precision_by_hand(hidden, listed, k, ap):
    views = Views({(0, 1): hidden}, {"r": {(0, 1): listed}}, [k])
    assert views("accuracy", "r", k)[0] == pytest.approx(ap)


def test_every_metric_by_hand():
    views = Views({(0, 1): "bdz"}, {"r": {(0, 1): "abcd"}, "s": {(0, 1): "zb"}}, [4])
    ndcg = (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3) + 1 / log2(4))
    assert views("accuracy", "r", 4) == pytest.approx((1 / 3, ndcg, 2 / 4, 2 / 3, 1, 1 / 2))
    assert views("coverage", "s", 4) == pytest.approx((2 / 4, 2 / 26))
    assert views("jaccard", "r", "s", 4) == pytest.approx((1 / 5,))
    assert views("intersection", "r", "s", 4) == (1, 1, 1)


@pytest.mark.parametrize(
    ("primary", "value"),
    [
        ("map", (1 / 2 + 2 / 5) / 3),
        ("ndcg", (1 / log2(3) + 1 / log2(6)) / (1 + 1 / log2(3) + 1 / log2(4))),
        ("precision", 2 / 5),
        ("recall", 2 / 3),
        ("hit_rate", 1),
        ("mrr", 1 / 2),
    ],
)
def test_the_verdict_goes_by_the_primary_metric_and_cutoff(primary, value):
    views = Views({(0, 1): "bez"}, {"r": {(0, 1): "abcdez"}}, [5, 6], primary=primary)
    assert views("user_scores", "r", 1) == pytest.approx((value, 2 / 5, 1))


def test_a_user_with_no_list_still_counts():
    views = Views({(0, 1): "a", (0, 2): "b"}, {"r": {(0, 1): "a"}}, [1])
    assert views("accuracy", "r", 1)[0] == 0.5
    assert views("coverage", "r", 1)[0] == 0.5


def test_recommenders_that_list_nothing_get_zeros():
    views = Views({(0, 1): "a"}, {"r": {}, "s": {}}, [5])
    assert views("accuracy", "r", 5) == (0, 0, 0, 0, 0, 0)
    assert views("coverage", "r", 5) == (0, 0)
    assert views("jaccard", "s", "r", 5) == (0,)
    assert views("intersection", "s", "r", 5) == (0, 0, 0)


def over_users(values):
    """Average by user first, as a user may be in several folds."""
    by_user = defaultdict(list)
    for (_, user), value in values.items():
        by_user[user].append(value)
    return mean(map(mean, by_user.values())) if by_user else 0


def accuracy(top, hidden, k):
    ranks = [rank for rank, item in enumerate(top, start=1) if item in hidden]
    possible = min(k, len(hidden))
    return (
        sum(nth / rank for nth, rank in enumerate(ranks, start=1)) / possible,
        sum(1 / log2(r + 1) for r in ranks) / sum(1 / log2(r + 2) for r in range(possible)),
        len(ranks) / k,
        len(ranks) / len(hidden),
        bool(ranks),
        1 / ranks[0] if ranks else 0,
    )


@pytest.mark.parametrize("seed", range(4))
def test_every_view_against_plain_python(seed):
    rng = Random(seed)
    due = rng.sample([(fold, user) for fold in (0, 2, 5) for user in range(9)], 16)
    hidden = {key: set(rng.sample(ITEMS, rng.randint(1, 8))) for key in due}
    lists = {
        name: {key: rng.sample(ITEMS, rng.choice([0, 0, 2, 6, 12])) for key in due}
        for name in "rst"
    }
    views = Views(hidden, lists, [1, 4, 10])
    for k in (1, 4, 10):
        top = {name: {key: own[key][:k] for key in due} for name, own in lists.items()}
        for name, own in top.items():
            scores = {key: accuracy(own[key], hidden[key], k) for key in due}
            expected = [over_users({key: scores[key][m] for key in due}) for m in range(6)]
            assert views("accuracy", name, k) == pytest.approx(expected)
            ucov = over_users({key: len(own[key]) / k for key in due})
            seen = [
                {i for key in due if key[0] == f for i in own[key]} for f in {f for f, _ in due}
            ]
            assert views("coverage", name, k) == pytest.approx((ucov, mean(map(len, seen)) / 26))
        for a, b in permutations(top, 2):
            sets = {key: (set(top[a][key]), set(top[b][key])) for key in due}
            alike = {key: len(x & y) / len(x | y) for key, (x, y) in sets.items() if x | y}
            assert views("jaccard", a, b, k) == pytest.approx((over_users(alike),))
            x, y = (
                {(key, i) for key in due for i in hidden[key] & set(top[n][key])} for n in (a, b)
            )
            assert views("intersection", a, b, k) == (len(x - y), len(x & y), len(y - x))
