"""The [protocol] table: how recommenders are tested."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from recsys.settings import Count, Settings

Cutoffs = Annotated[
    tuple[Annotated[int, Field(ge=1, le=10**6)], ...],
    Field(strict=False, min_length=1, max_length=100),
    AfterValidator(lambda cutoffs: tuple(sorted(set(cutoffs)))),
]


class Protocol(Settings):
    split: Literal["given"] = "given"
    hidden: Count = 10
    min_train: Count = 10
    folds: Annotated[int, Field(ge=1, le=100)] = 10
    cutoffs: Cutoffs = (10, 20, 30, 50, 100)
    catalogue: Literal["all", "interacted"] = "all"
    exclude: Literal["rated", "trained", "nothing"] = "rated"
    seed: Annotated[int, Field(ge=0, le=2**63 - 1)] = 0
