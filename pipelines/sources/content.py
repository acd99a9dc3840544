"""What a [[content]] source is: it describes the catalogue's items, given their ids at a site."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeInt

from pipelines.sources.base import LinkKind, Remote
from pipelines.sources.web.errors import Status
from pipelines.sources.web.fetcher import Fetcher
from pipelines.warehouse.database import Database
from recsys.settings import Names

Values = Mapping[str, str | list[str] | None]
Share = Annotated[float, Field(ge=0, le=1)]
LISTS = {"keywords", "genres", "stars", "writers", "directors", "authors", "tags"}
"""The attributes that are lists of text. The others are text."""


@dataclass(frozen=True)
class Record:
    key: str
    status: Status
    origin: str
    fetched_at: datetime | None = None
    values: Values = field(default_factory=dict)
    reason: str | None = None
    """Why it is blocked or failed."""


class ContentSource(Remote):
    link: ClassVar[LinkKind]
    local_route: ClassVar[str]
    """What to do when it cannot be fetched."""
    attributes: Names
    min_fill: Share = 0.1
    allow_missing: NonNegativeInt = 0

    @abstractmethod
    def records(self, keys: Sequence[str], fetcher: Fetcher, db: Database) -> Iterator[Record]:
        """Yield at most one record for each key. A key without one is absent."""

    def key(self, link: str) -> str | None:
        """Return an id as its site spells it, or None. Only digits go on into URLs and queries."""
        if digits := re.fullmatch(r"(?:tt)?([0-9]{1,12})(?:\.0)?", link.strip(), re.IGNORECASE):
            number = int(digits[1])
            return f"tt{number:07}" if self.link == "imdb_id" else str(number)
        return None


def modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def tidy(text: str | None) -> str | None:
    """Return text on one line, or None if it is blank."""
    return " ".join((text or "").split()) or None
