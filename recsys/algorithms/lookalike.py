from collections.abc import Collection
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from recsys.algorithms.content_ease import ContentEase
from recsys.algorithms.sequence import Sequential
from recsys.content import Content
from recsys.contract import RECENCIES, Histories, Scorer, Training
from recsys.dense import product
from recsys.matrices import Csr, Floats, inverse_power, unit_rows
from recsys.topk import Product, top_k

_TERMS, _ITEMS = 100, 300  # how many of each a history, or a term, is cut to
_TASTES = 32


class Lookalike(ContentEase):
    """Carries behaviour across to items through their content."""

    family = "hybrid"
    gist = "It learns which kinds of item are taken together, and matches by description."
    route: Literal["content-first", "behaviour-first"] = "content-first"
    """Only behaviour-first reaches an item with no users, so it is taken where all are such."""
    beta: Annotated[float, Field(ge=0, le=3)] = 0.4
    smoothing: Annotated[float, Field(ge=0, le=100)] = 2.0
    search = {
        "route": ("content-first", "behaviour-first"),
        "recency": RECENCIES,
        "smoothing": (0.0, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0),
        "beta": (0.0, 0.2, 0.4, 0.6, 0.8),
    }

    def idle_settings(self, *, is_cold: bool) -> Collection[str]:
        if is_cold:
            return "route", "beta"
        return ("beta",) if self.route == "behaviour-first" else ("smoothing", "l2")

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
        """A history gains the items of its user's main tastes, and an item scores by resembling
        any. With V the tastes and B the regression, that is h (I + smoothing V diag(f) V') B."""
        if not self.smoothing:
            return super().fit(train, content)
        tastes, strengths = _tastes(train.matrix)
        regression = self.regression(train, content)
        by_taste = self.smoothing * strengths[:, None] * (tastes.T @ regression)
        by_taste = np.ascontiguousarray(by_taste, np.float32)

        def score(histories: Histories) -> Product:
            # Not by BLAS, which rounds a row by its place among the other users'.
            smoothed = product(Csr(histories.items @ tastes), by_taste)
            return Product(histories.items, regression, base=smoothed)

        return score


def _tastes(matrix: Csr) -> tuple[Floats, Floats]:
    """Return the leading right singular vectors, and f, which fades to 0 at the last of them."""
    from recsys.scikit import randomized_svd

    _, values, vectors = randomized_svd(
        matrix, min(_TASTES, *matrix.shape), n_iter=2, random_state=0
    )
    squares = np.square(values, dtype=float)
    return np.ascontiguousarray(vectors.T), (squares - squares[-1]) * inverse_power(squares)
