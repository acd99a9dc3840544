"""A plug-in that reads `events`, the rows behind the matrix, for their times."""

import polars as pl
from scipy import sparse


class BoughtSoonAfter:
    """Suggests what other users took within some days of taking this user's items."""

    def __init__(self, days=30):
        self.days = days

    def fit(self, train, content, events):
        rows = events.select("user", "item", "time")
        wait = pl.col("time_next") - pl.col("time")
        pairs = (
            rows.join(rows, on="user", suffix="_next")
            .filter(wait.is_between(pl.duration(days=0), pl.duration(days=self.days)))
            .group_by("item", "item_next")
            .agg(users=pl.col("user").n_unique())
        )
        items = train.shape[1]
        self.train = train
        self.followers = sparse.csr_array(
            (pairs["users"], (pairs["item"], pairs["item_next"])), (items, items), dtype=float
        )

    def score(self, users):
        return self.train[users] @ self.followers
