from typing import Annotated

from pydantic import Field

from recsys.content import Content
from recsys.contract import RECENCIES, Effort, Neighbourhood, Scorer, Training
from recsys.matrices import Csr, inverse_power, row_sums, scaled
from recsys.order import followers
from recsys.settings import Count
from recsys.topk import Product


class Sequential(Neighbourhood):
    """A user's items, the latest most of all, vote for the items that tend to come next."""

    gist = "It suggests what people tend to take next after a user's latest items."
    effort = Effort.COUNTING
    needs_order = True
    recency: Annotated[float, Field(ge=0, le=5)] = 1.0
    window: Annotated[int, Field(ge=1, le=100)] = 10
    backward: Annotated[float, Field(ge=0, le=1)] = 0.5
    beta: Annotated[float, Field(ge=0, le=3)] = 0.2
    neighbours: Count = 200
    search = {
        "recency": RECENCIES,
        "beta": (0.0, 0.2, 0.4, 0.6, 0.8),
        "backward": (0.0, 0.25, 0.5, 1.0),
    }
    views = ({"recency": 2.0, "backward": 0.0}, {"recency": 2.0, "window": 2})

    @property
    def reads_order(self) -> bool:
        return True

    def fit(self, train: Training, content: Content) -> Scorer:
        weights = self.transitions(train)
        return lambda histories: Product(histories.items, weights)

    def transitions(self, train: Training) -> Csr:
        """Without an order, all of a user's items count as one basket."""
        steps = train.matrix if train.steps is None else train.steps
        audiences = row_sums(train.matrix.T)
        discounts = inverse_power(audiences, self.beta)
        following = followers(steps, self.window, self.backward, discounts, self.neighbours)
        return scaled(following, rows=inverse_power(audiences, 0.5))
