"""A whole study, validated."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, model_validator

from pipelines.study.data import Data
from pipelines.study.lineup import Entry, Member, default_entries, expand
from pipelines.study.locate import StudyFile
from pipelines.study.protocol import Protocol
from recsys.errors import Problem


class Study(Data):
    name: str
    protocol: Protocol = Protocol()
    recommenders: Annotated[dict[str, Entry], Field(max_length=200)] = Field(default_factory=dict)

    @classmethod
    def read(cls, file: StudyFile) -> Self:
        try:
            document = file.document | {"name": file.name}
            return cls.model_validate(document, context={"folder": file.path.parent})
        except ValidationError as error:
            raise Problem(f"{file.path}: {_explain(error.errors()[0])}") from error

    @cached_property
    def members(self) -> list[Member]:
        entries = self.recommenders or default_entries(has_content=bool(self.attributes))
        return expand(entries, self.attributes)

    @model_validator(mode="after")
    def _lineup_fits_the_items(self) -> Self:
        _ = self.members
        return self


def _explain(error: Mapping[str, Any]) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "missing":
        return f"{place} is missing"
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}" if place else str(error["ctx"]["error"])
    wanted = error["msg"].replace("Input should", "it should").replace("Tuple", "it")
    return f"{place} is {error['input']!r}, but {wanted.replace('tuple', 'list')}"
