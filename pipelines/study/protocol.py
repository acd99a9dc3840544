"""The [protocol] table: how recommenders are tested. Each split has its SQL under sql/splits/."""

import re
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from pipelines.sources.base import LocalPath
from pipelines.study.metrics import Metric, OwnMetric, built_in_metrics
from pipelines.warehouse.tables import Column
from recsys.settings import Count, Settings, require_known

Cutoffs = Annotated[
    tuple[Annotated[int, Field(ge=1, le=10**6)], ...],
    Field(strict=False, min_length=1, max_length=100),
    AfterValidator(lambda cutoffs: tuple(sorted(set(cutoffs)))),
]
Dates = Annotated[
    tuple[Annotated[date, Field(strict=False)], ...],
    Field(strict=False, min_length=1, max_length=100),
    AfterValidator(lambda dates: tuple(sorted(dates))),
]
# A setting with a Column is in the table `protocol`, where the split's SQL can read it.
Folds = Annotated[int, Field(ge=1, le=100), Column("integer", "The folds asked for.")]
Repeats = Annotated[bool, Column("boolean", "Whether a user's taking an item again is tested.")]
MinTrain = Annotated[
    int,
    Field(ge=0, le=2**31 - 1),
    Column("bigint", "The fewest items that a test user keeps for training."),
]


class Protocol(Settings):
    """What every split has. A split is a subclass, and a folder of its name under sql/splits/."""

    label: ClassVar[str]
    """How the report names the split. It may show the columns of `protocol`, in braces."""
    task: ClassVar[str] = "finding the items that were hidden from each user's history"
    """What the recommenders are asked to do, in plain words, with braces as in `label`."""
    scope: ClassVar[str] = "on this data"
    """What a winner wins on."""
    follows_order: ClassVar[bool] = False
    """Whether it needs each user's rows in order."""
    follows_calendar: ClassVar[bool] = False
    """Whether a fold knows only the past, of all users. Then it has newcomers to test too."""
    hides_at_random: ClassVar[bool] = False
    """Whether hidden pairs are no later than the rest. Then neither trends nor repeats show."""
    has_sales: ClassVar[bool] = True
    """Whether a fold's candidates have sales in its training data."""

    split: Annotated[str, Column("varchar", "How pairs are hidden.")] = "given"
    min_train: MinTrain = 1
    cutoffs: Cutoffs = (10, 20, 30, 50, 100)
    primary: str | None = None
    metrics: Annotated[tuple[OwnMetric, ...], Field(strict=False, max_length=20)] = ()
    catalogue: Annotated[
        Literal["all", "interacted"],
        Column("varchar", "all: the items file too; interacted: items with a positive."),
    ] = "all"
    exclude: Literal["rated", "trained", "nothing"] = "rated"
    core: Annotated[
        Count | None, Column("bigint", "The fewest pairs that a user or item needs to stay.")
    ] = None
    max_test_users: Annotated[
        Count | None, Column("bigint", "The most users to test on; null for all.")
    ] = None
    seed: Annotated[
        int,
        Field(ge=0, le=2**63 - 1),
        Column("bigint", "The salt of the hashes that decide folds and ties."),
    ] = 0

    @property
    def tests_repeats(self) -> bool:
        return getattr(self, "repeats", False)

    @property
    def fits_both_questions(self) -> bool:
        """Whether what it hides is as fair to the other question as to its own."""
        return True

    @property
    def files(self) -> dict[str, Path | None]:
        """The user's own split, by role."""
        return {}

    @classmethod
    def baselines(cls, *, has_time: bool) -> dict[str, dict[str, Any]]:
        """Return the lines of [recommenders] that are measured in every study with this split."""
        lines: dict[str, dict[str, Any]] = {"popular": {"algorithm": "popular"}}
        if not cls.has_sales:
            return lines | {"random": {"algorithm": "random"}}
        if cls.hides_at_random:
            return lines
        if has_time:
            lines["trending"] = {"algorithm": "trending", "tune": True}
        tuning = {"tune": True} if has_time else {}
        return lines | {"buy-again": {"algorithm": "buy-again", **tuning}}

    @property
    def measured(self) -> dict[str, Metric]:
        """The built-in metrics, and then the study's own."""
        return built_in_metrics() | {metric.name: metric for metric in self.metrics}

    @property
    def primary_metric(self) -> tuple[str, int]:
        """The metric and cutoff that tuning and the verdict go by."""
        if self.primary is None:
            return "map", 10 if 10 in self.cutoffs else self.cutoffs[0]
        parts = re.fullmatch(r"(\w+)@(\d+)", self.primary.lower().replace("-", "_"))
        if not parts or int(parts[2]) not in self.cutoffs:
            raise ValueError(
                f'primary must be a metric and one of the cutoffs, such as "map@{self.cutoffs[0]}"'
            )
        require_known("metric", parts[1], self.measured)
        return parts[1], int(parts[2])

    @model_validator(mode="after")
    def _metrics_fit(self) -> Self:
        if len({metric.name for metric in self.metrics}) < len(self.metrics):
            raise ValueError("two of the metrics have one name; a metric is named as its file")
        _ = self.primary_metric  # which refuses a bad `primary`
        return self


class Given(Protocol):
    label = "Given-{hidden} split with {folds} folds"
    task = "finding {hidden} items hidden at random from each user's history"
    hides_at_random = True
    hidden: Annotated[
        Count, Column("bigint", "Under given, the items hidden from each test user.")
    ] = 10
    min_train: Annotated[MinTrain, Field(ge=1)] = 10
    folds: Folds = 10


class Time(Protocol):
    label = "Split by time, {folds} windows of {window_days} days"
    task = "predicting what each user would take in the next {window_days} days"
    follows_order = follows_calendar = True
    window_days: Annotated[
        int,
        Field(ge=1, le=36_500),
        Column("integer", "Under time, the length of each test window."),
    ] = 30
    folds: Folds = 3
    dates: Annotated[
        Dates | None,
        Column("date[]", "Under time, the windows' first days, if the study gives them."),
    ] = None
    repeats: Repeats = False

    @model_validator(mode="after")
    def _windows_are_disjoint(self) -> Self:
        if self.dates and "folds" in self.model_fields_set and self.folds != len(self.dates):
            raise ValueError("each of the dates is a fold; remove folds")
        for earlier, later in pairwise(self.dates or ()):
            if (later - earlier).days < self.window_days:
                raise ValueError(
                    f"the windows from {earlier} and {later} overlap; "
                    f"set window_days to {(later - earlier).days} or less, or move a date"
                )
        return self


class Last(Protocol):
    label = "Each user's last item hidden"
    task = "predicting each user's latest item from their earlier ones"
    follows_order = True
    repeats: Repeats = False

    @property
    def fits_both_questions(self) -> bool:
        return self.repeats  # or else the next item is a new one by construction


class ColdItems(Protocol):
    label = "Cold-item split with {folds} folds"
    task = "suggesting new items, which nobody has taken yet"
    scope = "for new items"
    hides_at_random = True
    has_sales = False
    folds: Folds = 2  # a fold then ranks a tenth of the items, as the validation fold does


class Files(Protocol):
    label = "Fixed split from your own files"
    task = "predicting the items in the study's test file"
    test: LocalPath
    validation: LocalPath | None = None
    repeats: Repeats = False

    @property
    def files(self) -> dict[str, Path | None]:
        return {"validation": self.validation, "test": self.test}

    @model_validator(mode="after")
    def _can_tune_for_repeats(self) -> Self:
        if self.repeats and not self.validation:
            raise ValueError("repeats = true needs a validation file, with repeats to tune on")
        return self


SPLITS: dict[str, type[Protocol]] = {
    "given": Given,
    "time": Time,
    "last": Last,
    "cold-items": ColdItems,
    "files": Files,
}


def read_protocol(given: Any, info: ValidationInfo) -> Protocol:
    if not isinstance(given, dict):
        raise ValueError("must be a table of settings")
    split = given.get("split", "given")
    require_known("split", split, SPLITS)
    for key in given.keys() - SPLITS[split].model_fields.keys():
        if owners := [f'"{name}"' for name, other in SPLITS.items() if key in other.model_fields]:
            choices = " or ".join(owners)
            raise ValueError(f'{key} goes with split = {choices}, and this split is "{split}"')
    return SPLITS[split].model_validate(given, context=info.context)
