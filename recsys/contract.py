"""What a recommender is, and what it is given."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import polars as pl
from pydantic import PositiveFloat

from recsys.content import Content
from recsys.machine import two_at_a_time
from recsys.matrices import Csr, Ints, Mask, as_floats
from recsys.settings import Names, Settings
from recsys.text import Weighting
from recsys.topk import Scores

Family: TypeAlias = Literal["collaborative", "content", "hybrid", "baseline", "other"]
NEIGHBOURS = (5, 10, 25, 50, 75, 100, 150, 250, 500, 1000)
EVENT_COLUMNS = {
    "user": pl.col("user"),
    "item": pl.col("item"),
    "user_id": pl.col("user").cast(pl.String),
    "item_id": pl.col("item").cast(pl.String),
    "time": pl.lit(None, pl.Datetime("us")),
    "order": pl.lit(None, pl.Float64),
    "rating": pl.lit(None, pl.Float64),
    "weight": pl.lit(1, pl.Float32),
    "first_like": pl.struct("user", "item").is_first_distinct(),
}
"""What an event may have, and what stands in where the data lacks it."""
_FEW_PAIRS = 100_000  # starting threads would cost more than fitting these does


@dataclass(frozen=True)
class Histories:
    """Some users, as a fitted recommender is asked about them."""

    users: Ints
    """Their rows in the training matrix."""
    items: Csr
    """These users x all items: how much each item counts in each history."""


Scorer: TypeAlias = Callable[[Histories], Scores]
"""Maps histories to their scores, users x items. Higher is better."""


@dataclass(frozen=True)
class Training:
    """What a recommender learns from."""

    matrix: Csr
    """All users x items, binary."""
    weights: Csr
    """The same cells, with how much each counts in its user's history."""
    events: pl.DataFrame
    """The rows behind the matrix, with at least the algorithm's `event_columns`."""

    def histories(self, users: Ints) -> Histories:
        return Histories(users, self.weights[users])


@dataclass(frozen=True)
class Fold:
    """One task for a recommender. It holds no hidden pair, so it cannot pass one on."""

    train: Csr
    """All users x items, binary."""
    users: Ints
    """The rows of `train` that get a list."""
    exclude: Csr
    """All users x items: the cells that no list may hold."""
    candidates: Mask | None = None
    """The items that lists may hold, by default all."""
    weights: Csr | None = None
    """How much each cell of `train` counts in a history, by default 1."""
    events: pl.DataFrame | None = None
    """The rows behind `train`, with some of the `EVENT_COLUMNS`; by default one for each cell."""

    def __post_init__(self) -> None:
        # Any SciPy matrix will do; the algorithms compute in 32-bit floats.
        object.__setattr__(self, "train", as_floats(self.train))
        object.__setattr__(self, "exclude", Csr(self.exclude))
        object.__setattr__(self, "users", np.asarray(self.users))

    def training(self, event_columns: Collection[str] = ()) -> Training:
        weights = self.train if self.weights is None else as_floats(self.weights)
        events = pl.DataFrame() if self.events is None else self.events
        if event_columns and self.events is None:
            cells = weights.tocoo()
            events = pl.DataFrame({"user": cells.row, "item": cells.col, "weight": cells.data})
        absent = {name: EVENT_COLUMNS[name] for name in event_columns if name not in events}
        return Training(self.train, weights, events.with_columns(**absent))


class Algorithm(Settings):
    """A recommender. Its fields are its settings in a study file."""

    family: ClassVar[Family]
    needs_time: ClassVar[bool] = False
    only_repeats: ClassVar[bool] = False
    """Whether it lists nothing but what a user has had before."""
    search: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """The values, in order, among which tuning looks for each setting."""

    @property
    def event_columns(self) -> Collection[str]:
        """What it reads of the events. Most need only the matrix, and the events can be many."""
        return ()

    @abstractmethod
    def fit(self, train: Training, content: Content) -> Scorer:
        """Learn. Exclusion, ties and the cut come later."""

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Fit each fold. A shortcut must give each fold's users the scores that `fit` would."""
        return (self.fit(fold.training(self.event_columns), content) for fold in folds)


class Neighbourhood(Algorithm):
    """A collaborative recommender whose fit is safe to run for two folds at once."""

    family = "collaborative"

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        if all(fold.train.nnz < _FEW_PAIRS for fold in folds):
            return super().fit_all(folds, content)
        return two_at_a_time(
            lambda fold: self.fit(fold.training(self.event_columns), content), folds
        )


class ContentAlgorithm(Algorithm):
    """A recommender that reads some of the items' attributes, by default all of them."""

    family = "content"
    attributes: Names | None = None


class TermAlgorithm(ContentAlgorithm):
    """A recommender that reads them as a bag of terms."""

    weighting: Weighting = "tf-idf"
    whole_values: Names | None = None
    weights: dict[str, PositiveFloat] | None = None

    def vectors(self, content: Content) -> Csr:
        return content.vectors(self.attributes, self.weighting, self.whole_values, self.weights)
