"""The tables of a study file that say where its data comes from."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from pipelines.sources import INTERACTION_SOURCES, ITEM_SOURCES
from pipelines.sources.base import InteractionSource, ItemSource, Source
from recsys.settings import Settings, require_known


def _one_of(sources: Mapping[str, type[Source]]) -> BeforeValidator:
    def choose(given: Any, info: Any) -> Source:
        if not isinstance(given, dict):
            raise ValueError("must be a table of settings")
        name = given.get("source", "file")
        require_known("source", name, sources)
        return sources[name].model_validate(given, context=info.context)

    return BeforeValidator(choose)


class Data(Settings):
    interactions: Annotated[SerializeAsAny[InteractionSource], _one_of(INTERACTION_SOURCES)]
    items: Annotated[SerializeAsAny[ItemSource] | None, _one_of(ITEM_SOURCES)] = None

    @cached_property
    def item_source(self) -> ItemSource | None:
        return self.items or self.interactions.own_items()

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return self.item_source.attributes if self.item_source else ()

    @property
    def note(self) -> str | None:
        """What every reader of the results must be told about the data."""
        return self.interactions.note

    def inputs(self) -> list[Path]:
        """Return the files whose bytes decide the results."""
        sources = filter(None, [self.interactions, self.item_source])
        return list(dict.fromkeys(path for source in sources for path in source.inputs()))
