"""A whole study, validated."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError, model_validator

from pipelines.sources import INTERACTION_SOURCES, ITEM_SOURCES
from pipelines.sources.base import InteractionSource, ItemSource, Source
from pipelines.study.lineup import Entry, Member, default_entries, expand
from pipelines.study.locate import StudyFile
from pipelines.study.protocol import Protocol
from recsys.errors import Problem
from recsys.settings import Settings, require_known


def _one_of(sources: Mapping[str, type[Source]]) -> BeforeValidator:
    def choose(given: Any, info: Any) -> Source:
        if not isinstance(given, dict):
            raise ValueError("must be a table of settings")
        name = given.get("source", "file")
        require_known("source", name, sources)
        return sources[name].model_validate(given, context=info.context)

    return BeforeValidator(choose)


class Study(Settings):
    name: str
    interactions: Annotated[SerializeAsAny[InteractionSource], _one_of(INTERACTION_SOURCES)]
    items: Annotated[SerializeAsAny[ItemSource] | None, _one_of(ITEM_SOURCES)] = None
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
    def item_source(self) -> ItemSource | None:
        return self.items or self.interactions.own_items()

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return self.item_source.attributes if self.item_source else ()

    @cached_property
    def members(self) -> list[Member]:
        entries = self.recommenders or default_entries(has_content=bool(self.attributes))
        return expand(entries, self.attributes)

    def inputs(self) -> list[Path]:
        """Return the files whose bytes decide the results."""
        sources = filter(None, [self.interactions, self.item_source])
        return list(dict.fromkeys(path for source in sources for path in source.inputs()))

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
