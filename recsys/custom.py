"""The user's own model."""

from collections.abc import Callable, Collection
from inspect import signature
from typing import Any, Protocol

from recsys.content import Content
from recsys.contract import Algorithm, Scorer, Training
from recsys.matrices import Ints

SHOWN_EVENTS = ("user", "item", "user_id", "item_id", "time", "order", "rating", "weight")


class Model(Protocol):
    fit: Callable[..., object]
    """Takes a binary users x items matrix, the items' content and, if it names them, `events`."""

    def score(self, users: Ints) -> Any:
        """Return a users x items array, dense or sparse, for these rows of `train`."""


class Custom(Algorithm):
    """Runs a model through the harness: `recommend(Custom(make=MyModel), ...)`."""

    family = "other"
    make: Callable[[], Model]

    @property
    def event_columns(self) -> Collection[str]:
        return events_for(self.make if hasattr(self.make, "fit") else self.make())

    def fit(self, train: Training, content: Content) -> Scorer:
        return fitted(self.make(), train, content)


def events_for(model: Any) -> Collection[str]:
    """Return the columns of the events that a model, or its class, asks for."""
    return SHOWN_EVENTS if "events" in signature(model.fit).parameters else ()


def fitted(model: Model, train: Training, content: Content) -> Scorer:
    """Fit a new model on copies of everything, so that it can change nothing that others read."""
    more = {}
    if events_for(model):
        in_order = ["user", "time", "order", "item", "rating", "weight"]
        more["events"] = train.events.select(SHOWN_EVENTS).sort(in_order)
    model.fit(train.matrix.copy(), content.copy(), **more)
    return lambda histories: model.score(histories.users.copy())
