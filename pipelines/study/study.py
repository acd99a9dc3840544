"""A whole study, validated."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError, model_validator

from pipelines.sources.base import InteractionSource
from pipelines.sources.files import InteractionsFile
from pipelines.study.data import Data
from pipelines.study.entry import Entry
from pipelines.study.lineup import Member, default_entries, expand, with_extras
from pipelines.study.locate import StudyFile
from pipelines.study.options import Analysis, Compute, Refresh, Text
from pipelines.study.protocol import Files, Given, Protocol, Time, read_protocol
from recsys.errors import Problem


class Study(Data):
    name: str
    protocol: Annotated[SerializeAsAny[Protocol], BeforeValidator(read_protocol)] = Given()
    text: Text = Text()
    analysis: Analysis = Analysis()
    refresh: Refresh = Refresh()
    compute: Compute = Compute()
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

    @cached_property
    def lineup(self) -> list[Member]:
        return with_extras(self.members, ablation=self.analysis.ablation)

    @cached_property
    def split_sources(self) -> dict[str, InteractionSource]:
        """The user's own split, by role, in files laid out like the interactions."""
        if not isinstance(self.protocol, Files):
            return {}
        if not isinstance(self.interactions, InteractionsFile):
            raise ValueError('split = "files" needs the interactions to be a file too')
        if self.protocol.test == self.interactions.path:
            raise ValueError("protocol.test names the training file itself")
        return {"test": self.interactions.model_copy(update={"path": self.protocol.test})}

    def inputs(self) -> list[Path]:
        split = [path for source in self.split_sources.values() for path in source.inputs()]
        models = [path for member in self.members for path in member.inputs]
        return list(dict.fromkeys([*super().inputs(), *split, *models]))

    @model_validator(mode="after")
    def _tables_fit_together(self) -> Self:
        _ = self.members, self.split_sources
        if isinstance(self.protocol, Time) and not self.interactions.has_time:
            raise ValueError('split = "time" needs times; name their column as interactions.time')
        return self


def _explain(error: Mapping[str, Any]) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "missing":
        return f"{place} is missing"
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}" if place else str(error["ctx"]["error"])
    wanted = error["msg"].replace("Input should", "it should").replace("Tuple", "it")
    return f"{place} is {error['input']!r}, but {wanted.replace('tuple', 'list')}"
