"""The user's own model."""

from collections.abc import Callable
from typing import Any, Protocol

from recsys.content import Content
from recsys.contract import Algorithm, Scorer
from recsys.matrices import Csr, Ints


class Model(Protocol):
    def fit(self, train: Csr, content: Content) -> object:
        """Learn from a binary users x items matrix, and the items' content."""

    def score(self, users: Ints) -> Any:
        """Return a users x items array, dense or sparse, for these rows of `train`."""


class Custom(Algorithm):
    """Runs a model through the harness: `recommend(Custom(make=MyModel), ...)`."""

    family = "other"
    make: Callable[[], Model]

    def fit(self, train: Csr, content: Content) -> Scorer:
        # A new model each time, since one fold trains on what the next one hides.
        model = self.make()
        model.fit(train.copy(), content)
        return model.score
