"""Made-up scores, by user, for tests of the verdict."""

import numpy as np

from tests.evaluation.views import ITEMS, Views

FAMILIES = {
    "cf": "collaborative",
    "knn": "collaborative",
    "sup": "content",
    "upa": "content",
    "top": "baseline",
    "(trending)": "baseline",
    "both": ["cf", "sup"],
    "all": ["cf", "knn", "sup"],
    "mine": "hybrid",
    "lookalike": "hybrid",
}
SCORES = "recommender user_code value:double precision:double hit_rate:double"
REACH = "recommender terms covered:double"


def scored(scores):
    """Return `user_scores`. A user's precision is their value, and any value above 0 is a hit."""
    return SCORES, [
        (name, user, value, value, float(value > 0))
        for name, own in scores.items()
        for user, value in enumerate(own)
    ]


def judged(scores, lists=None, **options):
    """Return views in which each recommender has these values of the primary metric, by user."""
    hidden = {(0, user): "a" for user in range(len(scores["cf"]))}
    lists = {
        name: {(0, 0): (lists or {}).get(name, ITEMS[-nth])} for nth, name in enumerate(scores, 1)
    }
    return Views(hidden, lists, [10], FAMILIES, user_scores=scored(scores), **options)


def verdict_on(scores, **options):
    (verdict,) = judged(scores, **options).records("verdict")
    return verdict | {"reasons": " ".join(verdict["reasons"])}


def steady(users=40, **means):
    """Return scores with just these means. Each wobbles against the one before, as noise."""
    wobble = np.resize([0.9, 1.1], users)
    return {name: mean * np.roll(wobble, nth) for nth, (name, mean) in enumerate(means.items())}


def chance(precision):
    return "precision:double", [(precision,)]


def noisy(seed, users=200, **means):
    rng = np.random.default_rng(seed)
    ease = rng.uniform(0.2, 1.8, users)
    return {
        name: (rng.random(users) < 0.3 * ease) * rng.uniform(0, mean, users)
        for name, mean in means.items()
    }
