"""Small cases of what belongs on a list."""

import tracemalloc

import numpy as np
import polars as pl
import pytest

from recsys.algorithms import Sup, Upa, UserKnn
from recsys.content import Content
from recsys.contract import Fold
from recsys.errors import Problem
from recsys.harness import recommend, recommend_all
from recsys.matrices import Csr
from tests.algorithms.worlds import fold_of, random_world


class Fixed:
    event_columns = ()
    histories = staticmethod(Fold.histories)

    def __init__(self, scores):
        self.scores = scores

    def fit(self, train, content):
        return lambda histories: self.scores[histories.users]


def lists(model, fold, k, content=None):
    return recommend(model, fold, content or Content(), k).rows()


@pytest.mark.parametrize("form", [np.array, Csr])
def test_own_items_are_removed_and_the_list_is_still_full(form):
    assert lists(Fixed(form([[9, 8, 7, 6]])), fold_of([[1, 0, 0, 0]]), 2) == [[1, 2]]


def test_a_list_is_never_padded():
    fold = fold_of([[1, 0, 0], [1, 1, 0], [0, 0, 1]])
    assert lists(UserKnn(), fold, 3) == [[1], [], []]


def test_negative_scores_are_listed_and_minus_infinity_is_not():
    assert lists(Fixed(np.array([[-2, -np.inf, -1]])), fold_of([[0, 0, 0]]), 3) == [[2, 0]]


@pytest.mark.parametrize("form", [np.array, Csr])
@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf])
def test_nan_is_refused(form, bad):
    with pytest.raises(Problem, match="NaN"):
        lists(Fixed(form([[1, bad]])), fold_of([[0, 0]]), 1)


def test_scores_of_the_wrong_shape_are_refused():
    with pytest.raises(Problem, match=r"\(1, 3\), not"):
        lists(Fixed(np.ones((1, 3))), fold_of([[0, 0]]), 1)


@pytest.mark.parametrize("k", [0, -1])
def test_a_length_below_one_is_refused(k):
    with pytest.raises(Problem, match="1 or more"):
        lists(UserKnn(), fold_of([[1]]), k)


@pytest.mark.parametrize("model", [Sup(), Upa()])
def test_content_finds_an_unsold_item_and_copes_with_no_text(model):
    content = Content(pl.DataFrame({"text": ["sea story", "sea story", None, "cooking"]}))
    fold = fold_of([[1, 0, 0, 0], [1, 0, 1, 1], [0, 0, 1, 0]])
    assert lists(model, fold, 4, content) == [[1], [1], []]
    assert lists(UserKnn(), fold, 4)[0] == [2, 3]


def test_sup_gives_the_same_lists_whatever_it_was_asked_before():
    whole, used = random_world(0)
    for neighbours, users in [(9, [1]), (3, [2, 3]), (9, [4]), (20, [1, 5]), (1, range(60))]:
        model, fold = Sup(neighbours=neighbours), fold_of(whole.train.toarray(), users)
        (found,) = recommend_all(model, [fold], used, 45)
        fresh = recommend(model, fold, random_world(0)[1], 45)
        assert found.rows() == fresh.rows()
        assert found.scores.tolist() == fresh.scores.tolist()


def test_many_users_take_no_users_by_users_matrix():
    users, items = 150_000, 20_000
    columns = np.random.default_rng(0).integers(items, size=3 * users)
    train = Csr((np.ones(3 * users, np.float32), (np.arange(users).repeat(3), columns))).sign()
    tracemalloc.start()
    ranking = recommend(UserKnn(), Fold(train, np.arange(users), train), Content(), 10)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(ranking.lengths) == users
    assert peak < users**2 / 100
