"""The [protocol] table: how recommenders are tested. Each split has its SQL under sql/splits/."""

import re
from datetime import date
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from pipelines.sources.base import LocalPath
from recsys.settings import Count, Settings, require_known

METRICS = {
    "map": "MAP",
    "ndcg": "nDCG",
    "precision": "Precision",
    "recall": "Recall",
    "hit_rate": "Hit rate",
}
Cutoffs = Annotated[
    tuple[Annotated[int, Field(ge=1, le=10**6)], ...],
    Field(strict=False, min_length=1, max_length=100),
    AfterValidator(lambda cutoffs: tuple(sorted(set(cutoffs)))),
]
Folds = Annotated[int, Field(ge=1, le=100)]


class Protocol(Settings):
    split: str = "given"
    min_train: Annotated[int, Field(ge=0, le=2**31 - 1)] = 1
    cutoffs: Cutoffs = (10, 20, 30, 50, 100)
    primary: str | None = None
    catalogue: Literal["all", "interacted"] = "all"
    exclude: Literal["rated", "trained", "nothing"] = "rated"
    max_test_users: Count | None = None
    seed: Annotated[int, Field(ge=0, le=2**63 - 1)] = 0

    @property
    def primary_metric(self) -> tuple[str, int]:
        """The metric and cutoff that tuning and the verdict go by."""
        if self.primary is None:
            return "map", 10 if 10 in self.cutoffs else self.cutoffs[0]
        parts = re.fullmatch(r"(\w+)@(\d+)", self.primary.lower())
        if not parts or int(parts[2]) not in self.cutoffs:
            raise ValueError(
                f'primary must be a metric and one of the cutoffs, such as "map@{self.cutoffs[0]}"'
            )
        require_known("metric", parts[1], METRICS)
        return parts[1], int(parts[2])

    @model_validator(mode="after")
    def _primary_is_measured(self) -> Self:
        _ = self.primary_metric
        return self


class Given(Protocol):
    hidden: Count = 10
    min_train: Count = 10
    folds: Folds = 10


class Time(Protocol):
    window_days: Annotated[int, Field(ge=1, le=36_500)] = 30
    folds: Folds = 3
    dates: (
        Annotated[
            tuple[Annotated[date, Field(strict=False)], ...],
            Field(strict=False, min_length=1, max_length=100),
            AfterValidator(lambda dates: tuple(sorted(dates))),
        ]
        | None
    ) = None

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


class ColdItems(Protocol):
    folds: Folds = 2  # a fold then ranks a tenth of the items, as the validation fold does


class Files(Protocol):
    test: LocalPath


SPLITS: dict[str, type[Protocol]] = {
    "given": Given,
    "time": Time,
    "cold-items": ColdItems,
    "files": Files,
}


def read_protocol(given: Any, info: ValidationInfo) -> Protocol:
    if not isinstance(given, dict):
        raise ValueError("must be a table of settings")
    split = given.get("split", "given")
    require_known("split", split, SPLITS)
    for key in given.keys() - SPLITS[split].model_fields.keys():
        if owner := next((name for name, it in SPLITS.items() if key in it.model_fields), None):
            raise ValueError(f'{key} goes with split = "{owner}", and this split is "{split}"')
    return SPLITS[split].model_validate(given, context=info.context)
