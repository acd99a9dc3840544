from typing import Annotated, Literal

from pydantic import Field

from recsys.algorithms.content_ease import ContentEase
from recsys.algorithms.sequence import Sequential
from recsys.content import Content
from recsys.contract import RECENCIES, Histories, Scorer, Training
from recsys.matrices import inverse_power, row_sums, scaled, unit_rows
from recsys.topk import Product, nearest, top_k

_TERMS, _ITEMS = 100, 300  # how many of each a history, or a term, is cut to


class Lookalike(ContentEase):
    """Carries behaviour across to items through their content."""

    family = "hybrid"
    route: Literal["content-first", "behaviour-first"] = "content-first"
    """Only behaviour-first reaches an item with no users, so it is taken where all are such."""
    beta: Annotated[float, Field(ge=0, le=3)] = 0.4
    smoothing: Annotated[float, Field(ge=0, le=100)] = 0.5
    search = {
        "route": ("content-first", "behaviour-first"),
        "recency": RECENCIES,
        "smoothing": (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0),
        "beta": (0.0, 0.2, 0.4, 0.6, 0.8),
    }

    @property
    def reads_order(self) -> bool:
        return True

    def fit(self, train: Training, content: Content) -> Scorer:
        if self.route == "behaviour-first" or train.is_cold:
            return self._behaviour_first(train, content)
        return self._content_first(train, content)

    def _content_first(self, train: Training, content: Content) -> Scorer:
        """A history's terms lead to whatever tends to follow the items that have those terms."""
        units = unit_rows(self.vectors(content))
        following = Sequential(beta=self.beta).transitions(train)
        by_term = unit_rows(top_k(Product(units.T.tocsr(), following), _ITEMS).matrix())
        return lambda histories: Product(
            top_k(Product(histories.items, units), _TERMS).matrix(), by_term
        )

    def _behaviour_first(self, train: Training, content: Content) -> Scorer:
        """A history gains the items that go with it, and an item scores by resembling any."""
        norms = inverse_power(row_sums(train.matrix.T), 0.5)
        cosines = Product(train.matrix.T.tocsr(), train.matrix, norms)
        together = scaled(nearest(cosines, self.neighbours), rows=norms)
        regression = self.regression(train, content)

        def score(histories: Histories) -> Product:
            gained = top_k(Product(histories.items, together), _ITEMS).matrix()
            shares = self.smoothing * row_sums(histories.items) * inverse_power(row_sums(gained))
            return Product(histories.items + scaled(gained, rows=shares), regression)

        return score
