"""The recommenders that read order, or regress on content, against dense and obvious references."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest

from recsys.algorithms import BuyAgain, ContentEase, Ease, Lookalike, Sequential, Trending, Upa
from recsys.content import Content
from recsys.harness import recommend
from recsys.matrices import Csr
from recsys.order import steps_back
from tests.algorithms.worlds import fold_of, random_world


def scores(model, fold, content):
    everything = Csr(np.ones(fold.train.shape))
    return recommend(model, replace(fold, pairs=everything), content, 1).matrix().toarray()


def world(seed, shape=(60, 45)):
    """Return a fold in which no two items of a user tie, its matrix and steps, and its content."""
    fold, content = random_world(seed, *shape)
    train = fold.train.toarray()
    lateness = np.random.default_rng(seed).random(shape) * train
    steps = train * ((-lateness).argsort(axis=1).argsort(axis=1) + 1)
    return replace(fold, steps=Csr(steps.astype(np.float32))), train, steps, content


def histories(steps, recency):
    return np.where(steps > 0, np.maximum(steps, 1) ** -recency, 0)


def largest(matrix, k):
    """Keep each row's k largest positive cells; the lower column wins a tie."""
    places = (-matrix.astype(np.float32)).argsort(axis=1, kind="stable").argsort(axis=1)
    return np.where((places < k) & (matrix > 0), matrix, 0)


def units(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


def balanced(content):
    whole, *each = (
        units(content.vectors(it, "bm25").toarray()) for it in (None, ["title"], ["tags"])
    )
    return units(np.hstack([whole, units(np.hstack(each)) / 2]))


def transitions(steps, window, backward, beta):
    found = np.zeros((steps.shape[1],) * 2)
    for own in steps:
        for i in np.flatnonzero(own):
            for j in np.flatnonzero(own):
                if 0 < abs(ahead := own[i] - own[j]) <= window:
                    found[i, j] += (1 if ahead > 0 else backward) / abs(ahead)
    users = np.maximum((steps > 0).sum(axis=0), 1)
    return found / users[:, None] ** 0.5 / users**beta


def regression(vectors, neighbours, l2, among):
    found, cosines = np.zeros((len(vectors),) * 2), vectors @ vectors.T
    near = largest(cosines * among * (1 - np.eye(len(vectors))), neighbours)
    for item, own in enumerate(near > 0):
        gram = cosines[np.ix_(own, own)] + l2 * np.eye(own.sum())
        found[own, item] = np.linalg.solve(gram, cosines[own, item])
    return found


@pytest.mark.parametrize("block", [2, 100])
def test_steps_back_by_hand(block, monkeypatch):
    monkeypatch.setattr("recsys.order._BLOCK_EVENTS", block)
    rows = [(0, 0, 1, 0), (0, 1, 2, 0), (0, 2, 2, 0), (0, 3, 2, 5), (0, 0, 9, 0), (1, 2, 9, 0)]
    events = pl.DataFrame(rows, ["user", "item", "time", "order"], orient="row")
    assert steps_back(events, (3, 4)).toarray().tolist() == [[1, 3, 3, 2], [0, 0, 1, 0], [0] * 4]


@pytest.mark.parametrize("seed", range(20))
def test_steps_back_with_ties_repeats_and_missing_values(seed, monkeypatch):
    monkeypatch.setattr("recsys.order._BLOCK_EVENTS", 25)
    rng = np.random.default_rng(seed)
    times, orders = ([None, -1, 0, 1][: rng.integers(1, 5)] for _ in range(2))
    rows = [
        (*rng.integers(6, size=2).tolist(), rng.choice(times), rng.choice(orders))
        for _ in range(seed * 4)
    ]
    types = {"user": pl.Int32, "item": pl.Int32, "time": pl.Datetime("us"), "order": pl.Float64}
    latest, expected = {}, np.zeros((7, 6))
    for user, item, *moment in rows:
        moment = tuple(-np.inf if value is None else value for value in moment)
        latest[user, item] = max(moment, latest.get((user, item), moment))
    for (user, item), moment in latest.items():
        since = {own for (owner, _), own in latest.items() if owner == user and own >= moment}
        expected[user, item] = len(since)
    found = steps_back(pl.DataFrame(rows, types, orient="row"), expected.shape)
    assert found.toarray().tolist() == expected.tolist()


@pytest.mark.parametrize(("seed", "window", "block"), [(0, 3, 2**24), (1, 10, 500)])
def test_sequence(seed, window, block, monkeypatch):
    monkeypatch.setattr("recsys.order._BLOCK_CELLS", block)
    fold, _, steps, content = world(seed)
    model = Sequential(window=window, backward=0.3, beta=0.25, recency=2.0)
    expected = histories(steps, 2.0) @ transitions(steps, window, 0.3, 0.25)
    assert scores(model, fold, content) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("seed", "neighbours"), [(2, 7), (3, 100)])
def test_content_ease(seed, neighbours):
    fold, train, _, content = world(seed)
    vectors = balanced(content)
    expected = train @ regression(vectors, neighbours, 0.5, among=True)
    found = scores(ContentEase(neighbours=neighbours, l2=0.5), fold, content)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "model", [ContentEase(neighbours=9), Lookalike(neighbours=9, smoothing=0.0)]
)
def test_new_items_are_regressed_on_those_that_have_users(model):
    _, train, _, content = world(4)
    new = np.arange(45) % 5 == 2
    train[:, new] = 0
    vectors = balanced(content)
    expected = train @ regression(vectors, 9, 3, among=train.any(axis=0))
    found = scores(model, fold_of(train, candidates=new), content)
    assert found[:, new] == pytest.approx(expected[:, new], abs=1e-5)


def test_lookalike_through_content_first():
    fold, _, steps, content = world(5)
    vectors = units(content.vectors(None, "bm25").toarray())
    by_term = units(vectors.T @ transitions(steps, 10, 0.5, 0.3))
    expected = histories(steps, 1.0) @ vectors @ by_term
    found = scores(Lookalike(beta=0.3, recency=1.0), fold, content)
    assert found == pytest.approx(expected, rel=1e-4)


def test_lookalike_through_behaviour_first():
    fold, train, _, content = world(6, (60, 40))
    _, values, tastes = np.linalg.svd(train.astype(float))
    fading = 1 - values[31] ** 2 / values[:32] ** 2
    gained = 2 * train @ tastes[:32].T * fading @ tastes[:32]
    vectors = balanced(content)
    expected = (train + gained) @ regression(vectors, 100, 3, among=True)
    found = scores(Lookalike(route="behaviour-first", smoothing=2.0), fold, content)
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("max_side", [None, 20])
@pytest.mark.parametrize("shape", [(60, 45), (30, 45)])
def test_ease_on_recent_items_and_on_the_most_used(shape, max_side):
    fold, train, steps, content = world(7, shape)
    kept = (-train.sum(axis=0)).argsort(kind="stable")[:max_side]
    inverse = np.linalg.inv(train[:, kept].T.astype(float) @ train[:, kept] + 5 * np.eye(len(kept)))
    expected = np.zeros(shape)
    expected[:, kept] = histories(steps, 1.0)[:, kept] @ (
        np.eye(len(kept)) - inverse / inverse.diagonal()
    )
    found = scores(Ease(l2=5.0, recency=1.0, max_side=max_side), fold, content)
    assert found == pytest.approx(expected, abs=1e-5)


def test_recency_turns_a_profile_to_the_latest_item():
    content = Content(pl.DataFrame({"text": ["sea", "sea", "sea", "jam", "jam"]}))
    fold = fold_of([[1, 1, 0, 1, 0]], steps=Csr(np.array([[3, 2, 0, 1, 0]], np.float32)))
    firsts = [recommend(Upa(recency=it), fold, content, 1).rows() for it in (0.0, 2.0)]
    assert firsts == [[[2]], [[4]]]


@pytest.mark.parametrize("block", [1, 100])
def test_trending_and_buy_again_by_hand(block, monkeypatch):
    monkeypatch.setattr("recsys.algorithms.trending._BLOCK_EVENTS", block)
    rows = [(0, 0, 1), (0, 0, 5), (1, 0, 3), (1, 1, 5)]
    events = pl.DataFrame(
        [(user, item, datetime(2026, 1, day)) for user, item, day in rows],
        ["user", "item", "time"],
        orient="row",
    )
    fold = fold_of([[1, 0], [1, 1]], events=events)
    by_users, by_rows = (Trending(half_life_days=2.0, count=it) for it in ("users", "rows"))
    assert scores(by_users, fold, Content())[0].tolist() == [0.75, 1]
    assert scores(by_rows, fold, Content())[0].tolist() == [1.75, 1]
    assert scores(BuyAgain(half_life_days=2.0), fold, Content()).tolist() == [[1.25, 0], [0.5, 1]]
