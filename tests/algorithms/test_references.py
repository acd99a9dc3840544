"""Each recommender against its definition, written densely."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from recsys.algorithms import Popular, Random, Sup, Upa, UserKnn
from recsys.content import Content
from recsys.harness import recommend
from tests.algorithms.worlds import fold_of, random_world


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


REFERENCES = [
    (UserKnn(neighbours=5), user_knn),
    (UserKnn(neighbours=5, votes="count"), user_knn),
    (Sup(neighbours=4), sup),
    (Upa(terms=6), upa),
    (Popular(), popular),
]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("model", "reference"), REFERENCES, ids=repr)
def test_scores_match_the_dense_definition(model, reference, seed):
    fold, content = random_world(seed)
    train = fold.train.toarray().astype(float)
    expected, tied = reference(model, train, content)
    found = recommend(model, fold, content, train.shape[1]).matrix().toarray()
    # Rounding decides a near-tie at the neighbourhood's edge; test_topk covers exact ties.
    assert tied.mean() < 0.4
    assert found[~tied] == pytest.approx((expected * (1 - train))[~tied], rel=1e-4, abs=1e-6)


def test_random_is_uniform_and_differs_by_user_and_seed():
    fold = fold_of(np.zeros((2000, 10)))
    first = recommend(Random(), fold, Content(), 1).columns
    assert np.bincount(first) == pytest.approx([200] * 10, abs=50)
    assert (first == recommend(Random(seed=1), fold, Content(), 1).columns).mean() < 0.15
