"""What a study needs of a recommender, whatever its kind."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from pipelines.folds.tasks import Task
from pipelines.recommenders.job import Job, Reach
from recsys.contract import Effort, Family, Space
from recsys.matrices import Floats
from recsys.settings import Settings
from recsys.topk import Ranking


class Recommender(Settings):
    """A kind gives `read` and `rankings`, and overrides what else is true of it."""

    family: Family = "other"
    can_refit: ClassVar[bool] = True
    """Whether it can make lists for any users and data that it is asked about."""

    @classmethod
    @abstractmethod
    def read(cls, algorithm: str, keys: dict[str, Any], context: Any) -> Self:
        """Read a line of [recommenders], less `algorithm` and the `options`."""

    @classmethod
    def options(cls, algorithm: str) -> list[str]:
        """Return which of the keys `tune` and `ablate` its line may have."""
        return []

    @abstractmethod
    def rankings(self, job: Job) -> list[Ranking]:
        """Return the lists for each of the job's tasks."""

    def pair_scores(self, job: Job) -> list[list[Floats]]:
        """Score each task's `fold.pairs`, in one or more ways; in none, if it has only lists."""
        return [[ranking.scores for ranking in self.rankings(job)]]

    def settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"family"})

    def summary(self) -> str:
        return type(self).__doc__ or ""

    @property
    def gist(self) -> str:
        """What it does, in plain words."""
        return "It is your own model."

    @property
    def effort(self) -> int:
        return Effort.FITTING

    # What it depends on.

    def deps(self) -> list[str]:
        """Return the steps that it reads, besides the folds and its members' lists."""
        return ["main.items"] if self.reads_content else []

    def inputs(self) -> list[Path]:
        return []

    def modules(self) -> tuple[str, ...]:
        return (type(self).__module__,)

    @property
    def members(self) -> tuple[str, ...]:
        """The recommenders whose lists it combines."""
        return ()

    @property
    def members_depth(self) -> int:
        """How long their lists must be."""
        return 0

    @property
    def is_learnt(self) -> bool:
        """Whether it learns from its members' lists on the validation fold."""
        return False

    @property
    def needs_time(self) -> bool:
        return False

    @property
    def needs_order(self) -> bool:
        return False

    @property
    def only_repeats(self) -> bool:
        return False

    @property
    def scores_items(self) -> bool:
        """Whether it can make a "more like this" list, from one item alone."""
        return False

    @property
    def is_thread_safe(self) -> bool:
        """Whether it may run on any thread, and beside another recommender."""
        return False

    # Content.

    @property
    def reads_content(self) -> bool:
        return False

    @property
    def attributes(self) -> tuple[str, ...] | None:
        """The attributes that it reads, if they can be chosen."""
        return None

    def among(self, attributes: tuple[str, ...]) -> Self:
        """Return it as it reads a study with these attributes, or raise a ValueError."""
        return self

    def reach(self, job: Job) -> Reach | None:
        """Return what the content gives it to go on; None if that is not ours to know."""
        return None

    # Tuning and the curve.

    def search(self) -> Space:
        """Return what `tune = true` tries."""
        return {}

    def idle_settings(self, *, is_cold: bool) -> Collection[str]:
        return ()

    def for_trials(self) -> Self:
        return self

    def defaults(self) -> dict[str, Any]:
        """Return the settings that tuning starts from."""
        return self.settings()

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """Return a copy with some settings replaced, and validated."""
        return self.model_validate(dict(self) | dict(settings))

    def in_samples(self, job: Job, task: Task, parts: int) -> Ranking | None:
        """Refit on each of `parts` samples of the users; None if no list would change."""
        raise NotImplementedError
