from typing import Annotated

from pydantic import Field

from recsys.content import Content
from recsys.contract import NEIGHBOURS, RECENCIES, Effort, Neighbourhood, Scorer, Training
from recsys.matrices import inverse_power, row_sums, scaled
from recsys.settings import Count
from recsys.topk import Product, nearest, thin_columns

Power = Annotated[float, Field(ge=0, le=3)]  # higher powers underflow 32-bit floats


class Rp3Beta(Neighbourhood):
    """A random walk from item to user to item that discounts popular ends (Paudel et al., 2016)."""

    gist = "It suggests what else was taken by people who took a user's items."
    effort = Effort.COUNTING
    neighbours: Count = 100
    alpha: Power = 1.0
    beta: Power = 0.4
    search = {
        "recency": RECENCIES,
        "beta": (0.0, 0.2, 0.4, 0.6, 0.8, 1.0),
        "alpha": (0.0, 0.5, 1.0, 1.5, 2.0),
        "neighbours": NEIGHBOURS,
    }

    def fit(self, train: Training, content: Content) -> Scorer:
        matrix, by_item = train.matrix, train.matrix.T.tocsr()
        to_users = scaled(by_item, columns=inverse_power(row_sums(matrix), self.alpha))
        discounts = inverse_power(row_sums(by_item), self.beta)
        walks = nearest(Product(to_users, matrix, discounts), self.neighbours)
        weights = thin_columns(scaled(walks, rows=inverse_power(row_sums(walks))), self.neighbours)
        return lambda histories: Product(histories.items, weights)
