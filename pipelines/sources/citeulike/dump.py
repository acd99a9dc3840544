"""The who-posted-what dump: `article|user|time|tag`, one row for each tag of a post."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from pipelines.scratch import scratch_folder
from pipelines.sources.base import InteractionSource, LocalPath
from pipelines.sources.compressed import lines_of
from pipelines.sources.tables.delimited import read_csv
from pipelines.warehouse.database import Database, DatabaseError, complaint
from recsys.errors import Problem
from recsys.settings import Count

_NO_TAG = (b"", b"no-tag")


class CiteULikeDump(InteractionSource):
    has_tags = True
    path: LocalPath
    year: Annotated[int, Field(ge=2004, le=2019)] | None = None
    min_items: Count = 1
    users: Count | None = None
    seed: NonNegativeInt = 0

    @property
    def has_time(self) -> bool:
        return True

    @property
    def address(self) -> str:
        return str(self.path)

    def inputs(self) -> list[Path]:
        return [self.path]

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with scratch_folder() as folder:
            copy = Path(folder, "posts.csv")
            with copy.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(self._posts())
            if not copy.stat().st_size:
                when = f" from {self.year}" if self.year else ""
                raise Problem(f"{self.path} has no posts{when}")
            posts = read_csv(copy, ",", 4)
            sample = f"""
                select c1 from {posts} group by c1 having count(distinct c0) >= {self.min_items}
                order by md5_number_lower(concat_ws('/', {self.seed}, 'sample', c1)), c1
                limit {self.users or "null"}
            """
            try:
                yield f"""
                    select c1 as user_id, c0 as item_id, c2::timestamptz::timestamp as time,
                        split(c3, chr(9)) as tags
                    from {posts} where c1 in ({sample})
                """
            except DatabaseError as error:
                if cause := complaint(error):
                    raise Problem(f"{self.path}: {cause}") from error
                raise

    def _posts(self) -> Iterator[list[str]]:
        """Yield the year's posts, each with its tags joined by tabs."""
        for post, rows in groupby(self._rows(), itemgetter(0, 1, 2)):
            tags = b"\t".join(row[3] for row in rows if row[3] not in _NO_TAG)
            yield [field.decode("utf-8-sig", "replace").strip() for field in (*post, tags)]

    def _rows(self) -> Iterator[list[bytes]]:
        year = str(self.year or "").encode()
        for number, line in enumerate(lines_of(self.path), start=1):
            row = line.split(b"|", 3)  # a tag may hold the separator
            if len(row) == 4 and row[2][:4].isdigit():
                if row[2].startswith(year):
                    yield row
            elif line.strip():
                raise Problem(
                    f"{self.path}, line {number}: expected article|user|time|tag with a time "
                    f'like 2013-05-20 14:30:00, but found "{line[:80].decode(errors="replace")}"'
                )
