"""IMDb's official dumps. They are streamed, and only the catalogue's rows are held."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Annotated

from pipelines.sources.base import among
from pipelines.sources.compressed import lines_of
from pipelines.sources.content import ContentSource, Record, modified
from pipelines.sources.web.download import download
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import BaseUrl
from pipelines.warehouse.database import Database
from pipelines.watcher import Watcher
from recsys.errors import Problem
from recsys.settings import Names, quoted

_ATTRIBUTES = ("genres", "stars", "writers", "directors", "release")
_PEOPLE = ("stars", "writers", "directors")
_STARS = 3  # as on a title page
# Each dump: the attributes that need it, and the columns that are read, its key first.
_DUMPS = {
    "title.basics": (_ATTRIBUTES, ("tconst", "startYear", "genres")),
    "title.crew": (("writers", "directors"), ("tconst", "directors", "writers")),
    "title.principals": (("stars",), ("tconst", "ordering", "nconst", "category")),
    "name.basics": (_PEOPLE, ("nconst", "primaryName")),
}


class ImdbDatasets(ContentSource):
    link = "imdb_id"
    local_route = "To use copies of your own, set path in this [[content]] to their folder"
    attributes: Annotated[Names, among(_ATTRIBUTES)] = _ATTRIBUTES
    base_url: BaseUrl = "https://datasets.imdbws.com"

    @property
    def _dumps(self) -> list[str]:
        return [name for name, (needs, _) in _DUMPS.items() if set(needs) & set(self.attributes)]

    def inputs(self) -> list[Path]:
        return [_file(self.path, name) for name in self._dumps] if self.path else []

    def terms(self) -> str:
        return (
            f"IMDb's datasets from {self.base_url}, over 1 GB for all the attributes. "
            "For personal and non-commercial use only."
        )

    def records(self, keys: Sequence[str], fetcher: Fetcher, db: Database) -> Iterator[Record]:
        files = dict.fromkeys(f"{name}.tsv.gz" for name in self._dumps)
        folder = self.path or download(fetcher, self.base_url, files, self.local_route)

        def rows(name: str, wanted: Collection[str]) -> Iterator[list[str]]:
            if name in self._dumps:
                yield from _rows(_file(folder, name), _DUMPS[name][1], wanted, fetcher.watcher)

        credits: dict[str, dict[str, list[str]]] = {
            key: {role: [] for role in _PEOPLE} for key in keys
        }
        for key, directors, writers in rows("title.crew", keys):
            credits[key] |= {"directors": _split(directors), "writers": _split(writers)}
        billed = sorted(rows("title.principals", keys), key=lambda row: row[1].zfill(9))
        for key, _, person, job in billed:
            stars = credits[key]["stars"]
            # An actor has a row for each of their parts.
            if job in ("actor", "actress", "self") and person not in stars and len(stars) < _STARS:
                stars.append(person)
        people = {person for film in credits.values() for role in film.values() for person in role}
        names = {person: name for person, name in rows("name.basics", people) if name}

        origin, when = str(self.path or self.base_url), modified(_file(folder, "title.basics"))
        for key, year, genres in rows("title.basics", keys):
            named = {
                role: [names[person] for person in credited if person in names]
                for role, credited in credits[key].items()
            }
            yield Record(
                key, "found", origin, when, {"genres": _split(genres), "release": year, **named}
            )


def _file(folder: Path, name: str) -> Path:
    unpacked = folder / f"{name}.tsv"
    return unpacked if unpacked.exists() else folder / f"{name}.tsv.gz"


def _split(joined: str) -> list[str]:
    return joined.split(",") if joined else []


def _rows(
    path: Path, columns: Sequence[str], keys: Collection[str], watcher: Watcher
) -> Iterator[list[str]]:
    """Yield some columns of the rows that start with one of the keys. Quotes mean nothing."""

    def fields(line: bytes) -> list[str]:
        return line.decode("utf-8-sig", "replace").split("\t")

    wanted, lines = {key.encode() for key in keys}, lines_of(path, watcher)
    header = fields(next(lines, b""))
    if header[0] != columns[0] or not set(columns) <= set(header):
        raise Problem(f"{path} is not IMDb's: it needs tab-separated columns {quoted(columns)}")
    places = [header.index(column) for column in columns]
    for line in lines:
        if line.partition(b"\t")[0] in wanted:
            if len(row := fields(line)) != len(header):
                raise Problem(
                    f"{path}: the row of {row[0]} has {len(row)} fields, not {len(header)}"
                )
            yield ["" if row[place] == r"\N" else row[place] for place in places]
