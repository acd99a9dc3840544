"""What a recommender is, and what it is given."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from pydantic import PositiveFloat

from recsys.content import Content
from recsys.machine import two_at_a_time
from recsys.matrices import Csr, Ints, Mask
from recsys.settings import Names, Settings
from recsys.text import Weighting
from recsys.topk import Scores

Scorer: TypeAlias = Callable[[Ints], Scores]
"""Maps some rows of the training matrix to their scores, users x items. Higher is better."""

Family: TypeAlias = Literal["collaborative", "content", "hybrid", "baseline", "other"]
NEIGHBOURS = (5, 10, 25, 50, 75, 100, 150, 250, 500, 1000)
_FEW_PAIRS = 100_000  # starting threads would cost more than fitting these does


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

    def __post_init__(self) -> None:
        # Any SciPy matrix will do; the algorithms compute in 32-bit floats.
        object.__setattr__(self, "train", Csr(self.train, dtype=np.float32))
        object.__setattr__(self, "exclude", Csr(self.exclude))
        object.__setattr__(self, "users", np.asarray(self.users))


class Algorithm(Settings):
    """A recommender. Its fields are its settings in a study file."""

    family: ClassVar[Family]
    search: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """The values, in order, among which tuning looks for each setting."""

    @abstractmethod
    def fit(self, train: Csr, content: Content) -> Scorer:
        """Learn from a binary users x items matrix. Exclusion, ties and the cut come later."""

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Fit each fold. A shortcut must give each fold's users the scores that `fit` would."""
        return (self.fit(fold.train, content) for fold in folds)


class Neighbourhood(Algorithm):
    """A collaborative recommender whose fit is safe to run for two folds at once."""

    family = "collaborative"

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        if all(fold.train.nnz < _FEW_PAIRS for fold in folds):
            return super().fit_all(folds, content)
        return two_at_a_time(lambda fold: self.fit(fold.train, content), folds)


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
