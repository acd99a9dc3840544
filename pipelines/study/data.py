"""The tables of a study file that say where its data comes from."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    SerializeAsAny,
    field_validator,
    model_validator,
)

from pipelines.sources import CONTENT_SOURCES, INTERACTION_SOURCES, ITEM_SOURCES
from pipelines.sources.base import InteractionSource, ItemSource, Origin
from pipelines.sources.content import ContentSource
from pipelines.sources.files import (
    File,
    InteractionsFile,
    ItemFilter,
    ItemsFile,
    ItemsInInteractions,
)
from pipelines.sources.listable import ListableItems
from pipelines.sources.queries.postgres import ServerQuery
from pipelines.sources.web.network import Network
from recsys.settings import Settings, require_known

_UNCLEANED_TAGS = (
    "These tags do not say who wrote them, so those of hidden posts cannot be removed. "
    "They may carry test pairs into the content, and flatter whatever reads them."
)


def _one_of(sources: Mapping[str, type[Origin]]) -> BeforeValidator:
    def choose(given: Any, info: Any) -> Origin:
        if not isinstance(given, dict):
            raise ValueError("must be a table of settings")
        name = given.get("source", "file")
        require_known("source", name, sources)
        keys = given.keys() - {"source"}
        if sources[name] is ItemsFile and keys and keys <= {"where", "title"}:
            return ItemFilter.model_validate(given)
        return sources[name].model_validate(given, context=info.context)

    return BeforeValidator(choose)


class Data(Settings):
    # Dagster logs an error's causes, and a misplaced database URL would be among the inputs.
    model_config = ConfigDict(hide_input_in_errors=True)

    interactions: Annotated[SerializeAsAny[InteractionSource], _one_of(INTERACTION_SOURCES)]
    items: Annotated[SerializeAsAny[ItemSource | ItemFilter] | None, _one_of(ITEM_SOURCES)] = None
    content: Annotated[
        tuple[Annotated[SerializeAsAny[ContentSource], _one_of(CONTENT_SOURCES)], ...],
        Field(strict=False, max_length=20),
    ] = ()
    # It decides no result, and the contact is not for publishing.
    network: Network = Field(default_factory=dict, validate_default=True, exclude=True)

    @field_validator("content", mode="before")
    @classmethod
    def _is_a_list(cls, given: Any) -> Any:
        if isinstance(given, dict):
            raise ValueError("write [[content]], in double brackets")
        return given

    @model_validator(mode="after")
    def _content_fits(self) -> Self:
        is_file = isinstance(self.interactions, InteractionsFile)
        if isinstance(self.items, ItemFilter) and not is_file:
            raise ValueError("[items] needs items.path, as the interactions are not a file")
        if is_file and self._described_items and self.interactions.own_items():
            raise ValueError("content comes from [items] or from interactions.attributes, not both")
        for source in self.content_sources:
            if not source.attributes:
                raise ValueError(f"content: {source.source} has only tags, which the posts give")
            try:
                self.link_source(source)
            except ValueError as error:
                raise ValueError(f"content: {source.source} {error}") from error
        return self

    @cached_property
    def item_source(self) -> ItemSource | None:
        """The items' own content, and whether each may be listed."""
        own = self.interactions.own_items()
        if isinstance(self.items, ItemFilter):
            return ItemsInInteractions.model_construct(
                file=self.interactions,
                attributes=own.attributes if own else (),
                title=self.items.title,
                where=self.items.where,
            )
        if own and self.items and not self.items.attributes:
            return ListableItems.model_construct(
                content=own, file=self.items, attributes=own.attributes
            )
        return self.items or own

    @property
    def _described_items(self) -> ItemSource | None:
        """The [items] table, unless it only says which items may be listed."""
        return self.items if isinstance(self.items, ItemSource) and self.items.attributes else None

    @cached_property
    def content_sources(self) -> tuple[ContentSource, ...]:
        """Where posts have tags, a page's tags must not bring back those of the hidden posts."""
        if not self.interactions.has_tags:
            return self.content
        sources = []
        for source in self.content:
            attributes = tuple(name for name in source.attributes if name != "tags")
            sources.append(source.model_copy(update={"attributes": attributes}))
        return tuple(sources)

    def link_source(self, content: ContentSource) -> ItemSource | None:
        """Return what gives the items' ids at a content source's site, unless their own serve."""
        return self.interactions.link_source(content.link, self._described_items)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        """Names that differ only in case are one attribute, as they are to SQL."""
        own = self.item_source.attributes if self.item_source else ()
        tags = ("tags",) if self.interactions.has_tags else ()
        further = (name for source in self.content_sources for name in source.attributes)
        names: dict[str, str] = {}
        for name in (*own, *tags, *further):
            names.setdefault(name.lower(), name)
        return tuple(names.values())

    @property
    def note(self) -> str | None:
        """What every reader of the results must be told about the data."""
        described: list[ItemSource | ContentSource | None] = [
            self._described_items or self.interactions.own_items(),
            *self.content_sources,
        ]
        leaky = any(
            source and source.uncleaned_tags and "tags" in source.attributes for source in described
        )
        notes = [self.interactions.note, _UNCLEANED_TAGS if leaky else None]
        return " ".join(filter(None, notes)) or None

    def notices(self) -> list[str]:
        """Say what the study fetches, and on what terms."""
        said = (origin.notice() for origin in self._origins())
        return list(dict.fromkeys(filter(None, said)))

    def inputs(self) -> list[Path]:
        """Return the files whose bytes decide the results."""
        return list(dict.fromkeys(path for origin in self._origins() for path in origin.inputs()))

    def server_queries(self) -> list[ServerQuery]:
        """Return all that the study asks of PostgreSQL, which a run reads in one snapshot."""
        files = (setting for _, setting in self if isinstance(setting, File))
        return [query for file in files for query in file.server_queries()]

    def _origins(self) -> list[Origin]:
        links = map(self.link_source, self.content_sources)
        found = [self.interactions, self.item_source, *links, *self.content_sources]
        return [origin for origin in found if origin]
