from collections.abc import Collection
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from recsys.algorithms.popular import same_for_all
from recsys.content import Content
from recsys.contract import Algorithm, Effort, Scorer, Training
from recsys.decay import HALF_LIVES, Fading

_BLOCK_EVENTS = 2**20  # weighing them takes several times their memory


class Trending(Algorithm):
    """Everyone gets the bestsellers of late: a sale counts for half as much every half-life."""

    family = "baseline"
    gist = "Everyone sees the items that have been most popular lately."
    effort = Effort.QUERY
    needs_time = scores_strangers = True
    half_life_days: PositiveFloat = 14.0
    count: Literal["users", "rows"] = "users"
    """Whether an item's user counts once, when they first like it, or at each of their rows."""
    search = {"half_life_days": HALF_LIVES, "count": ("users", "rows")}

    @property
    def event_columns(self) -> Collection[str]:
        return "user", "item", "time", "weight", "target", "first_target"

    def fit(self, train: Training, content: Content) -> Scorer:
        counted = "first_target" if self.count == "users" else "target"
        fading = Fading(train.events["time"].filter(train.events[counted]), self.half_life_days)
        sales = np.zeros(train.matrix.shape[1])
        for block in train.events.iter_slices(_BLOCK_EVENTS):
            events = block.filter(counted)
            if self.count == "users" and train.weights is not train.matrix and len(events):
                pairs = tuple(events[name].to_numpy(writable=True) for name in ("user", "item"))
                events = events.with_columns(weight=train.weights[pairs])  # the pair's heaviest
            sales += np.bincount(events["item"], fading.weights(events), minlength=len(sales))
        return same_for_all(sales)
