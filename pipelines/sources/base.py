"""What a source is."""

from abc import abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from pipelines.warehouse.database import Database
from recsys.settings import Names, Settings


def _from_study_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


LocalPath = Annotated[Path, Field(strict=False), AfterValidator(_from_study_file)]


class Source(Settings):
    source: str = "file"
    note: ClassVar[str | None] = None
    """Something that every reader of the results must be told about this data."""

    def inputs(self) -> list[Path]:
        """Return the files that the source reads."""
        return []

    @abstractmethod
    def query(self, db: Database) -> AbstractContextManager[str]:
        """Yield a SELECT of the source's rows, valid until the context ends."""


class ItemSource(Source):
    """Its rows have `item_id`, and a column of text, or of lists of text, for each attribute.

    They may also have `_released`, the time from which the item could be recommended.
    """

    attributes: Names

    @field_validator("attributes")
    @classmethod
    def _not_reserved(cls, attributes: tuple[str, ...]) -> tuple[str, ...]:
        for name in attributes:
            if name.lower() in ("item_id", "item_code", "_text", "_released"):
                raise ValueError(f'"{name}" is reserved and cannot be an attribute')
        return attributes


class InteractionSource(Source):
    """Its rows have `user_id` and `item_id` as text, null where the input has none.

    They may also have a `rating`, a `time` in UTC, and `selected`, false if a filter drops the row.
    """

    min_rating: float | None = None

    @property
    def has_time(self) -> bool:
        return False

    def own_items(self) -> ItemSource | None:
        """Return the content that comes with these interactions, for a study with no [items]."""
        return None
