"""What a source is."""

import os
from abc import abstractmethod
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo

from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import BaseUrl
from pipelines.warehouse.database import Database
from recsys.settings import Names, Settings, require_known


def path_from(folder: Path, given: Path | str) -> Path:
    """Return a full path. As in a shell, ~ and ~anna expand, but a name that is no user's stays."""
    expanded = os.path.expanduser(given)  # noqa: PTH111, as pathlib's raises an error instead
    return (folder / expanded).resolve()


def _from_study_file(path: Path, info: ValidationInfo) -> Path:
    return path_from((info.context or {}).get("folder", Path()), path)


LocalPath = Annotated[Path, Field(strict=False), AfterValidator(_from_study_file)]
RESERVED = (
    "item_id",
    "item_code",
    "_text",
    "_title",
    "_released",
    "_listable",
    "_position",
    "_origin",
    "_fetched_at",
    "_status",
    "_reason",
)

LinkKind = Literal["imdb_id", "citeulike_id"]


def _not_reserved(attributes: tuple[str, ...]) -> tuple[str, ...]:
    for name in attributes:
        if name.lower() in RESERVED:
            raise ValueError(f'"{name}" is reserved and cannot be an attribute')
    return attributes


Attributes = Annotated[Names, AfterValidator(_not_reserved)]


def among(offered: Collection[str]) -> AfterValidator:
    """Check a choice of attributes against those that a source has."""

    def check(attributes: tuple[str, ...]) -> tuple[str, ...]:
        for name in attributes:
            require_known("attribute", name, offered)
        return attributes

    return AfterValidator(check)


class Origin(Settings):
    """Anything that a study takes data from."""

    source: str = "file"
    uncleaned_tags: ClassVar[bool] = False
    """Whether its `tags` may have been written by the very posts that a fold hides."""

    def inputs(self) -> list[Path]:
        """Return the local files that it reads."""
        return []

    @property
    def is_repeatable(self) -> bool:
        """Whether the same settings and input files always give the same rows."""
        return True

    def notice(self) -> str | None:
        """Say how much it fetches and on what terms, if it fetches anything."""
        return None


class Remote(Origin):
    """It fetches from `base_url`, unless `path` names a local copy."""

    path: LocalPath | None = None
    base_url: BaseUrl

    def terms(self) -> str | None:
        """Say how much it would fetch and on what terms, unless another source speaks for it."""
        return None

    def notice(self) -> str | None:
        return None if self.path else self.terms()


class Source(Origin):
    """It gives all its rows at once."""

    note: ClassVar[str | None] = None
    """Something that every reader of the results must be told about this data."""

    @property
    def address(self) -> str | None:
        """Where a published dataset is taken from, for the raw table to record."""
        return None

    def fetch(self, fetcher: Fetcher) -> Self:
        """Fetch whatever is remote, and return the source that reads the local copy."""
        return self

    @abstractmethod
    def query(self, db: Database) -> AbstractContextManager[str]:
        """Yield a SELECT of the source's rows, valid until the context ends."""


class ItemSource(Source):
    """Its rows have `item_id`, and a column of text, or of lists of text, for each attribute.

    They may also have a `_title`; `_released`, the time from which the item could be recommended;
    and `_listable`, whether the row meets `items.where`.
    """

    attributes: Attributes


class InteractionSource(Source):
    """Its rows have `user_id` and `item_id` as text, null where the input has none.

    They may also have a `rating`, a `time` in UTC, an `ordinal`, a `value`, a `weight`,
    `selected`, false if a filter drops the row, and `target`, false if it cannot be tested on.
    """

    min_rating: float | None = None
    has_tags: ClassVar[bool] = False
    """Whether each row has `tags`, the list that its user gave its item."""

    @property
    def has_time(self) -> bool:
        return False

    @property
    def has_order(self) -> bool:
        return False

    def own_items(self) -> ItemSource | None:
        """Return the content that comes with these interactions, for a study with no [items]."""
        return None

    def link_source(self, kind: LinkKind, items: ItemSource | None) -> ItemSource | None:
        """Return a source with one attribute, `kind`: each item's id at another site.

        None means that the items' own ids are that site's.
        """
        if kind == "citeulike_id":
            return None
        if items is None:
            raise ValueError(f"needs MovieLens, or an [items] file with a column {kind}")
        return items.model_copy(update={"attributes": (kind,)})
