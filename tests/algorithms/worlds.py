"""Seeded random inputs for recommenders, and a dense view of what they list."""

from dataclasses import replace
from zlib import crc32

import numpy as np
import polars as pl

from recsys.content import Content
from recsys.contract import Fold
from recsys.matrices import Csr
from recsys.order import steps_back


def fold_of(rows, users=None, **options):
    train = Csr(np.array(rows, np.float32))
    users = np.arange(train.shape[0]) if users is None else np.array(users)
    return Fold(train, users, **{"exclude": train} | options)


def word_vectors(model, texts):
    """Stands in for a sentence model: the sum of a seeded random vector for each word."""
    words = [[crc32(word.encode()) for word in text.split()] for text in texts]
    return np.array([sum(np.random.default_rng(it).normal(size=16) for it in own) for own in words])


def in_order(fold, seed):
    """Give a fold dated events, with ties and repeats, and the order that follows from them."""
    rng = np.random.default_rng(seed)
    users, items = (np.tile(part, 2) for part in fold.train.nonzero())
    days = rng.integers(30, size=len(users)).astype("datetime64[D]").astype("datetime64[us]")
    events = pl.DataFrame({"user": users, "item": items, "time": days, "order": 0, "weight": 1.0})
    return replace(fold, events=events, steps=steps_back(events, fold.train.shape))


def random_world(seed, users=60, items=45):
    """Includes a user with no items, an item with no users and an item with no text."""
    rng = np.random.default_rng(seed)
    train = rng.random((users, items)) < rng.uniform(0.05, 0.5, (users, 1))
    train[0], train[:, 0] = False, False
    vocabulary = [f"w{number}" for number in range(80)]
    titles = [" ".join(rng.choice(vocabulary, rng.integers(3, 25))) for _ in range(items)]
    tags = [list(rng.choice(vocabulary, 3)) for _ in range(items)]
    titles[1], tags[1] = None, None
    return in_order(fold_of(train), seed), Content(
        pl.DataFrame({"title": titles, "tags": tags}), encoder=word_vectors
    )
