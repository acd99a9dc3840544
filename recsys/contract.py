"""What a recommender is, and what it is given."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from pydantic import Field, PositiveFloat

from recsys.content import Content
from recsys.machine import two_at_a_time
from recsys.matrices import Csr, Floats, Ints, Mask, as_floats, one_hot, row_sums, with_values
from recsys.settings import Names, Settings
from recsys.text import Weighting
from recsys.topk import Scores

Family: TypeAlias = Literal["collaborative", "content", "hybrid", "baseline", "other"]
Space: TypeAlias = Mapping[str, Sequence[Any]]
"""The values, in order, among which tuning looks for each setting."""
NEIGHBOURS = (5, 10, 25, 50, 75, 100, 150, 250, 500, 1000)
RECENCIES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0)
EVENT_COLUMNS = {
    "user": pl.col("user"),
    "item": pl.col("item"),
    "user_id": pl.col("user").cast(pl.String),
    "item_id": pl.col("item").cast(pl.String),
    "time": pl.lit(None, pl.Datetime("us")),
    "order": pl.lit(None, pl.Float64),
    "rating": pl.lit(None, pl.Float64),
    "weight": pl.lit(1, pl.Float32),
    "target": pl.lit(True),
    "first_target": pl.struct("user", "item").is_first_distinct(),
}
"""What an event may have, and what stands in where the data lacks it."""
_FEW_PAIRS = 100_000  # starting threads would cost more than fitting these does


class Effort(IntEnum):
    """How much a recommender takes to build and run. Of equally good ones, the least is chosen."""

    ONE_LIST = 0
    QUERY = 1
    COUNTING = 2
    FITTING = 3
    PRETRAINED = 4
    COMBINING = 10


@dataclass(frozen=True)
class Histories:
    """Some users, as a fitted recommender is asked about them."""

    users: Ints
    """Their rows in the training matrix, or all -1 for strangers, who have none."""
    items: Csr
    """These users x all items: how much each item counts in each history."""

    @property
    def are_strangers(self) -> bool:
        return bool((self.users < 0).any())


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
    steps: Csr | None
    """The same cells, with 1 for a user's latest items, 2 for those before, and so on. It is
    there if the data has an order and the algorithm `reads_order`."""
    candidates: Mask
    buyers: Floats
    """Each item's users, less those who have no row of the kind that is tested on."""

    @property
    def is_cold(self) -> bool:
        """Whether no candidate has a user, so that only content can reach one."""
        return not self.candidates[self.matrix.indices].any()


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
    steps: Csr | None = None
    """The order of each user's items; see `recsys.order.steps_back`."""
    buyers: Floats | None = None
    """See `Training`; by default all of each item's users."""
    pairs: Csr | None = None
    """All users x items. If given, these cells are scored, in place of making lists."""
    of_items: bool = False
    """Whether the lists are "more like this". `users` and the rows of `exclude` are then items,
    and each is scored as a stranger who has that item alone."""

    def __post_init__(self) -> None:
        # Any SciPy matrix will do; the algorithms compute in 32-bit floats.
        object.__setattr__(self, "train", as_floats(self.train))
        object.__setattr__(self, "exclude", Csr(self.exclude))
        object.__setattr__(self, "users", np.asarray(self.users))

    def histories(self, users: Ints, recency: float = 0) -> Histories:
        """An item counts by its weight, over its steps back to the power of `recency`."""
        if self.of_items:
            return Histories(np.full(len(users), -1), one_hot(users, self.train.shape[1]))
        items = (self.train if self.weights is None else as_floats(self.weights))[users]
        if recency and self.steps is not None:
            steps = self.steps[users]
            items = items * with_values(steps, steps.data ** np.float32(-recency))
        return Histories(users, items)

    def training(self, event_columns: Collection[str] = ()) -> Training:
        weights = self.train if self.weights is None else as_floats(self.weights)
        events = pl.DataFrame() if self.events is None else self.events
        if event_columns and self.events is None:
            cells = weights.tocoo()
            events = pl.DataFrame({"user": cells.row, "item": cells.col, "weight": cells.data})
        absent = {name: EVENT_COLUMNS[name] for name in event_columns if name not in events}
        offered = np.ones(self.train.shape[1], bool) if self.candidates is None else self.candidates
        buyers = row_sums(self.train.T) if self.buyers is None else self.buyers
        events = events.with_columns(**absent)
        return Training(self.train, weights, events, self.steps, offered, buyers)


class Algorithm(Settings):
    """A recommender. Its fields are its settings in a study file."""

    family: ClassVar[Family]
    gist: ClassVar[str] = ""
    """What it does, in words for someone who has never built a recommender."""
    effort: ClassVar[int] = Effort.FITTING
    needs_time: ClassVar[bool] = False
    needs_order: ClassVar[bool] = False
    only_repeats: ClassVar[bool] = False
    """Whether it lists nothing but what a user has had before."""
    scores_strangers: ClassVar[bool] = False
    """Whether it can score a history that is no row of its training matrix."""
    search: ClassVar[Space] = {}

    views: ClassVar[Sequence[Mapping[str, Any]]] = ()
    """Other settings whose scores tell a hybrid something more, where the data has an order."""

    @property
    def event_columns(self) -> Collection[str]:
        """What it reads of the events. Most need only the matrix, and the events can be many."""
        return ()

    @property
    def reads_order(self) -> bool:
        return False

    def histories(self, fold: Fold, users: Ints) -> Histories:
        return fold.histories(users)

    def idle_settings(self, *, is_cold: bool) -> Collection[str]:
        """Return those that make no difference, given the others, so that tuning spares them."""
        return ()

    def for_trials(self) -> Self:
        """Return a cheaper stand-in on which the same settings win, if there is one."""
        return self

    def fit_key(self) -> str:
        """Return what is the same for two settings of it that can use one fit."""
        return repr(self)

    @abstractmethod
    def fit(self, train: Training, content: Content) -> Scorer:
        """Learn. Exclusion, ties and the cut come later."""

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Fit each fold. A shortcut must give each fold's users the scores that `fit` would."""
        return (self.fit(fold.training(self.event_columns), content) for fold in folds)


class HistoryAlgorithm(Algorithm):
    """A recommender that scores a user by their history, whose recent items may weigh more."""

    scores_strangers = True
    recency: Annotated[float, Field(ge=0, le=5)] = 0.0

    @property
    def reads_order(self) -> bool:
        return self.recency > 0

    def histories(self, fold: Fold, users: Ints) -> Histories:
        return fold.histories(users, self.recency)

    def fit_key(self) -> str:
        return repr(self.model_copy(update={"recency": 0}))


class Neighbourhood(HistoryAlgorithm):
    """A collaborative recommender whose fit is safe to run for two folds at once."""

    family = "collaborative"

    def idle_settings(self, *, is_cold: bool) -> Collection[str]:
        return self.search if is_cold else ()

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        if all(fold.train.nnz < _FEW_PAIRS for fold in folds):
            return super().fit_all(folds, content)
        return two_at_a_time(
            lambda fold: self.fit(fold.training(self.event_columns), content), folds
        )


class ContentAlgorithm(HistoryAlgorithm):
    """A recommender that reads some of the items' attributes, by default all of them."""

    family: ClassVar[Family] = "content"
    attributes: Names | None = None


class TermAlgorithm(ContentAlgorithm):
    """A recommender that reads them as a bag of terms."""

    weighting: Weighting = "tf-idf"
    whole_values: Names | None = None
    weights: dict[str, PositiveFloat] | None = None

    def vectors(self, content: Content) -> Csr:
        return content.vectors(self.attributes, self.weighting, self.whole_values, self.weights)
