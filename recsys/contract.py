"""What a recommender is."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, Literal, Protocol, TypeAlias

from recsys.content import Content
from recsys.matrices import Csr, Ints
from recsys.settings import Names, Settings
from recsys.topk import Scores

Scorer: TypeAlias = Callable[[Ints], Scores]
"""Maps some rows of the training matrix to their scores, users x items. Higher is better."""

Family: TypeAlias = Literal["collaborative", "content", "baseline"]


class Recommender(Protocol):
    def fit(self, train: Csr, content: Content) -> Scorer:
        """Learn from a binary users x items matrix. Exclusion, ties and the cut come later."""


class Algorithm(Settings):
    """A built-in recommender. Its fields are its settings in a study file."""

    family: ClassVar[Family]

    @abstractmethod
    def fit(self, train: Csr, content: Content) -> Scorer: ...


class ContentAlgorithm(Algorithm):
    """A recommender that reads some of the items' attributes, by default all of them."""

    family = "content"
    attributes: Names | None = None
