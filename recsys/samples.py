"""Recommends as if only a sample of the users existed. User u is in sample u modulo `parts`."""

import numpy as np
import polars as pl

from recsys.content import Content
from recsys.contract import Algorithm, Fold
from recsys.harness import recommend
from recsys.matrices import Csr
from recsys.topk import Ranking


def recommend_in_samples(
    model: Algorithm, fold: Fold, content: Content, k: int, parts: int
) -> Ranking:
    """Fit each sample alone, with the whole catalogue. `fold.users` must be in order of sample."""

    def sample(part: int) -> Fold:
        rows = np.arange(part, fold.train.shape[0], parts)
        users = fold.users[fold.users % parts == part] // parts
        weights = None if fold.weights is None else fold.weights[rows]
        events = fold.events
        if events is not None:
            events = events.filter(pl.col("user") % parts == part)
            events = events.with_columns(pl.col("user") // parts)
        steps = None if fold.steps is None else fold.steps[rows]
        train, exclude = fold.train[rows], fold.exclude[rows]
        return Fold(train, users, exclude, fold.candidates, weights, events, steps)

    needed = np.unique(fold.users % parts).tolist() or [0]
    return Ranking.stack([recommend(model, sample(part), content, k) for part in needed])


def users_per_item(train: Csr, parts: int) -> float:
    """Return the samples' pairs over the items that each has pairs for."""
    items = sum(np.count_nonzero(np.bincount(train[part::parts].indices)) for part in range(parts))
    return train.nnz / max(int(items), 1)
