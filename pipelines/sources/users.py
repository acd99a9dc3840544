"""The [users] table: columns to break the results down by. No recommender reads them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from pipelines.sources.base import Source
from pipelines.sources.files import File, Name
from pipelines.warehouse.database import Database, literal
from recsys.settings import Names


class UsersFile(File, Source):
    """Its rows have `user_id`, `segment_by`, which is a column's name, and `segment`, its value."""

    role = "users"
    id: Name = "user_id"
    segments: Annotated[Names, Field(max_length=10)]

    @property
    def id_columns(self) -> tuple[str, ...]:
        return (self.id,)

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.rows(db, self.id, *self.segments) as rows:
            (user,) = rows.ids(self.id)
            names = ", ".join(map(literal, self.segments))
            values = ", ".join(map(rows.text, self.segments))
            yield (
                f"select {user} as user_id, unnest([{names}]) as segment_by, "
                f"unnest([{values}]) as segment from {rows.sql}"
            )
