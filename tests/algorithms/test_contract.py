"""What every recommender must do."""

from dataclasses import replace

import numba
import numpy as np
import pytest

from recsys import harness, machine
from recsys.algorithms import ALGORITHMS
from recsys.contract import Histories
from recsys.harness import rank, recommend, recommend_all
from recsys.matrices import Csr, diagonal
from recsys.topk import top_k
from tests.algorithms.worlds import fold_of, random_world


@pytest.fixture(params=ALGORITHMS)
def model(request):
    if request.param == "ials":
        pytest.importorskip("irspack")
    return ALGORITHMS[request.param]()


def test_lists_are_ranked_distinct_finite_and_allowed(model):
    fold, content = random_world(0)
    odd = Csr(fold.train.toarray() * (np.arange(45) % 5 == 1))  # so that buy-again has some left
    fold = replace(fold, exclude=odd, candidates=np.arange(45) % 4 > 0)
    ranking = recommend(model, fold, content, 10)
    assert np.isfinite(ranking.scores).all()
    assert (np.diff(ranking.scores)[ranking.ranks[1:] > 1] <= 0).all()
    assert ranking.lengths.max() == 10
    for items, own in zip(ranking.rows(), odd.toarray(), strict=True):
        assert len(set(items)) == len(items)
        assert not own[items].any()
        assert fold.candidates[items].all()


def test_a_shorter_list_is_the_start_of_a_longer_one(model):
    short, long = (recommend(model, *random_world(1), k).rows() for k in (3, 1000))
    assert short == [items[:3] for items in long]


def test_a_list_does_not_depend_on_who_else_is_asked_for(model):
    fold, content = random_world(2)
    everyone = recommend(model, fold, content, 10).rows()
    some = recommend(model, replace(fold, users=np.array([7, 3])), content, 10).rows()
    assert some == [everyone[7], everyone[3]]


def test_threads_and_blocks_change_nothing(model, monkeypatch):
    expected = recommend(model, *random_world(3), 10).rows()
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.setattr(machine, "_BLOCK_STEPS", 1)
    monkeypatch.setattr(harness, "_DENSE_CELLS", 500)
    monkeypatch.setattr(harness, "_PRODUCT_ROWS", 17)
    assert recommend(model, *random_world(3), 10).rows() == expected


def test_nothing_learnt_in_one_fold_reaches_the_next(model):
    (first, _), (second, content) = random_world(4), random_world(5)
    recommend(model, first, content, 10)
    fresh = recommend(model, second, random_world(5)[1], 10)
    assert recommend(model, second, content, 10).rows() == fresh.rows()


def test_the_training_matrix_is_left_alone(model):
    fold, content = random_world(6)
    before = fold.train.toarray()
    recommend(model, fold, content, 10)
    assert (fold.train.toarray() == before).all()


def test_empty_training_gives_no_error(model):
    _, content = random_world(7)
    ranking = recommend(model, fold_of(np.zeros((3, 45))), content, 5)
    assert len(ranking.rows()) == 3
    assert np.isfinite(ranking.scores).all()


@pytest.mark.parametrize("shape", [(90, 45), (45, 90)])
def test_all_folds_at_once_give_the_scores_of_plain_refits(model, shape, monkeypatch):
    monkeypatch.setattr("recsys.inverse._BLOCK_CELLS", 1)
    monkeypatch.setattr("recsys.contract._FEW_PAIRS", 0)
    monkeypatch.setattr("recsys.algorithms.item_knn._BLOCK_CELLS", 1000)
    monkeypatch.setattr("recsys.algorithms.item_knn.counting_work", lambda _: np.inf)  # so, share
    whole, content = random_world(8, *shape)
    folds = []
    for users in np.arange(1, 13).reshape(4, 3):
        train = whole.train.toarray()
        train[:, 1:13] = np.eye(shape[0], 12, k=-1)  # items that a fold may hide altogether
        train[users, users[0] % 2 :: 2] = 0
        folds.append(fold_of(train, users, exclude=Csr(shape)))
    for fold, shared in zip(folds, recommend_all(model, folds, content, 90), strict=True):
        plain = recommend(model, fold, content, 90)
        assert shared.rows() == plain.rows()
        assert shared.scores == pytest.approx(plain.scores, rel=1e-6)


@pytest.mark.parametrize("shape", [(90, 45), (45, 90)])
@pytest.mark.parametrize("name", [name for name in ALGORITHMS if ALGORITHMS[name].scores_strangers])
def test_an_item_is_scored_as_a_user_with_only_that_item_would_be(name, shape):
    model, (whole, content), width = ALGORITHMS[name](), random_world(8, *shape), shape[1]
    trains = [whole.train.toarray() * (np.arange(shape[0]) != user)[:, None] for user in range(3)]
    folds = [fold_of(train, np.array([user])) for user, train in enumerate(trains)]
    sold, selves = np.flatnonzero(trains[0].any(axis=0)), diagonal(width)
    plain = model.fit(folds[0].training(model.event_columns), content)
    expected = top_k(plain(Histories(np.zeros_like(sold), selves[sold])), width, selves[sold])
    shared = next(model.fit_all(folds, content))
    found = rank(model, shared, replace(folds[0], users=sold, exclude=selves, of_items=True), width)
    assert found.matrix().toarray() == pytest.approx(expected.matrix().toarray(), abs=1e-6)
    assert found.lengths.any()


@pytest.mark.parametrize("recency", [0.0, 1.5])
def test_given_pairs_get_the_scores_that_lists_do(model, recency):
    model = model.model_copy(update={"recency": recency} if hasattr(model, "recency") else {})
    fold, content = random_world(9)
    fold = replace(fold, exclude=Csr(fold.train.shape))
    pairs = Csr(np.random.default_rng(0).random(fold.train.shape) < 0.3)
    listed = recommend(model, fold, content, 45).matrix().toarray()[pairs.nonzero()]
    scored = recommend(model, replace(fold, pairs=pairs), content, 1).scores
    assert scored[listed != 0] == pytest.approx(listed[listed != 0], rel=1e-6)
    assert (scored[listed == 0] <= 0).all()
    assert listed.any()
