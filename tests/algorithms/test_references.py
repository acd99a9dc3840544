"""Each recommender against its definition, written densely."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from recsys.algorithms import Ease, Embedding, ItemKnn, Popular, Random, Rp3Beta, Sup, Upa, UserKnn
from recsys.content import Content
from recsys.contract import Histories
from recsys.harness import recommend
from recsys.machine import numpy_on_one_thread
from recsys.matrices import Csr
from tests.algorithms.worlds import fold_of, random_world, word_vectors


def keep(matrix, k):
    """Zero all but each row's k largest; also return the rows where a tie crosses the cut."""
    order = np.argsort(-matrix, axis=1, kind="stable")
    ranked = np.take_along_axis(matrix, order, 1)
    kept = np.zeros_like(matrix)
    np.put_along_axis(kept, order[:, :k], ranked[:, :k], 1)
    return kept, np.isclose(ranked[:, k - 1], ranked[:, k]) & (ranked[:, k] > 0)


def others(similarity):
    return similarity * (1 - np.eye(len(similarity)))


def weights(content):
    texts = [f"{title or ''} {' '.join(tags or [])}" for title, tags in content.items.rows()]
    counts = CountVectorizer(stop_words="english", min_df=2).fit_transform(texts).toarray()
    return counts * np.log(len(counts) / (counts > 0).sum(axis=0))


def user_knn(model, train, content):
    voters, tied = keep(others(cosine_similarity(train)), model.neighbours)
    return (voters > 0 if model.votes == "count" else voters) @ train, tied


def sup(model, train, content):
    votes, tied = keep(others(cosine_similarity(weights(content))), model.neighbours)
    return train @ votes, train @ tied > 0


def upa(model, train, content):
    profiles, tied = keep(train @ weights(content), model.terms)
    return cosine_similarity(profiles, weights(content)), tied


def popular(model, train, content):
    return np.tile(train.sum(axis=0), (len(train), 1)), np.zeros(len(train), bool)


def item_knn(model, train, content):
    near, tied = keep(others(cosine_similarity(train.T)), model.neighbours)
    return train @ near.T, np.tile(tied, (len(train), 1))


def rp3beta(model, train, content):
    steps = train / np.maximum(train.sum(axis=1, keepdims=True), 1) ** model.alpha
    walks = others(train.T @ steps / np.maximum(train.sum(axis=0), 1) ** model.beta)
    walks, _ = keep(walks, model.neighbours)
    arrivals, tied = keep(normalize(walks, "l1").T, model.neighbours)
    return train @ arrivals.T, np.tile(tied, (len(train), 1))


def ease(model, train, content):
    inverse = np.linalg.inv(train.T @ train + model.l2 * np.eye(train.shape[1]))
    return train @ others(-inverse / inverse.diagonal()), np.zeros(len(train), bool)


def embedding(model, train, content):
    described = [bool(text) for text in content.texts()]
    found = normalize(word_vectors("", list(filter(None, content.texts()))))
    vectors = np.zeros((len(described), found.shape[1]))
    vectors[described] = normalize(found - found.mean(axis=0))
    return cosine_similarity(train @ vectors, vectors), np.zeros(len(train), bool)


REFERENCES = [
    (ItemKnn(neighbours=6), item_knn),
    (Rp3Beta(neighbours=6, alpha=0.8, beta=0.3), rp3beta),
    (Ease(l2=3), ease),
    (Embedding(), embedding),
    (UserKnn(neighbours=5), user_knn),
    (UserKnn(neighbours=5, votes="count"), user_knn),
    (Sup(neighbours=4), sup),
    (Upa(terms=6), upa),
    (Popular(), popular),
]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("model", "reference"), REFERENCES)
def test_scores_match_the_dense_definition(model, reference, seed):
    fold, content = random_world(seed, users=[60, 40][seed % 2])
    train = fold.train.toarray().astype(float)
    expected, tied = reference(model, train, content)
    found = recommend(model, fold, content, train.shape[1]).matrix().toarray()
    # Rounding decides a near-tie at the neighbourhood's edge; test_topk covers exact ties.
    assert tied.mean() < 0.4
    assert found[~tied] == pytest.approx((expected * (1 - train))[~tied], rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("has_bestseller", [False, True])
def test_ease_with_few_users_scores_strangers_by_the_definition(has_bestseller):
    """A bestseller changes the order in which it multiplies."""
    rng = np.random.default_rng(0)
    train, strangers = (rng.random((rows, 200)) < 0.02 for rows in (30, 12))
    train[:, 0] = strangers[:, 0] = has_bestseller
    inverse = np.linalg.inv(train.T @ train.astype(float) + 3 * np.eye(200))
    score = Ease(l2=3).fit(fold_of(train).training(), Content())
    found = score(Histories(np.full(12, -1), Csr(strangers.astype(np.float32))))
    expected = strangers @ others(-inverse / inverse.diagonal())
    assert np.nan_to_num(found, neginf=0) == pytest.approx(expected, abs=1e-6)


def test_ease_gives_the_same_scores_when_steps_run_in_pairs():
    fold, content = random_world(0, users=333, items=500)
    model = Ease(max_side=6000, recency=1.0)
    with numpy_on_one_thread():
        paired = recommend(model, fold, content, 100)
    assert (recommend(model, fold, content, 100).scores == paired.scores).all()


def test_sup_owes_nothing_to_the_settings_that_were_tried_before():
    fold, shared = random_world(0)
    for settings in [{}, {"weighting": "bm25"}, {"neighbours": 3}, {"attributes": ["tags"]}, {}]:
        found, alone = (
            recommend(Sup(**settings), fold, content, 10)
            for content in (shared, random_world(0)[1])
        )
        assert found.rows() == alone.rows()


def test_random_is_uniform_and_differs_by_user_and_seed():
    fold = fold_of(np.zeros((2000, 10)))
    first = recommend(Random(), fold, Content(), 1).columns
    assert np.bincount(first) == pytest.approx([200] * 10, abs=50)
    assert (first == recommend(Random(seed=1), fold, Content(), 1).columns).mean() < 0.15
