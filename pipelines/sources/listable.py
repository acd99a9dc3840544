"""Items whose content comes from one source, while a file says which of them may be listed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import SerializeAsAny

from pipelines import SQL
from pipelines.sources.base import ItemSource
from pipelines.sources.files import ItemsFile
from pipelines.sources.web.fetcher import Fetcher
from pipelines.warehouse.database import Database
from recsys.errors import Problem


class ListableItems(ItemSource):
    """An item that the file lacks may not be listed, but its content still describes histories."""

    content: SerializeAsAny[ItemSource]
    file: ItemsFile

    def inputs(self) -> list[Path]:
        return [*self.content.inputs(), *self.file.inputs()]

    @property
    def is_repeatable(self) -> bool:
        return self.content.is_repeatable and self.file.is_repeatable

    @property
    def address(self) -> str | None:
        return self.content.address

    def notice(self) -> str | None:
        return self.content.notice()

    def fetch(self, fetcher: Fetcher) -> Self:
        return self.model_copy(update={"content": self.content.fetch(fetcher)})

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.content.query(db) as described, self.file.query(db) as listed:
            self._require_same_ids(db, described, listed)
            rows = f"from ({described}) full join ({listed}) using (item_id)"
            if self.file.where:
                rows = f"select * replace (coalesce(_listable, false) as _listable) {rows}"
            yield rows

    def _require_same_ids(self, db: Database, described: str, listed: str) -> None:
        """The run's own check comes after the join, when every id would seem to match."""
        check = (SQL / "checks" / "ids_match.sql").read_text("utf-8")
        query = f"with usable_rows as ({described}), raw_items as ({listed}) from (\n{check}\n)"
        if problems := db.values(query):
            raise Problem(f"{self.file.origin}: {problems[0]}")
