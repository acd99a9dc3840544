"""MovieLens's three formats, in a zip or a folder."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

from pipelines.scratch import scratch_folder
from pipelines.sources.tables import open_table
from pipelines.sources.tables.delimited import read_csv
from pipelines.sources.tables.text import utf8_copy
from pipelines.sources.web.download import DAMAGE
from pipelines.warehouse.database import Database, identifier, literal
from recsys.errors import Problem

LINKS = "links.csv"
UNPACKED_LIMIT = 4 * 10**9
_GENRES = (  # in the order of ml-100k's flags, after "unknown"
    "Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror "
    "Musical Mystery Romance Sci-Fi Thriller War Western"
)


@dataclass(frozen=True)
class Format:
    ratings: str
    films: str


CSV = Format("ratings.csv", "movies.csv")
DAT = Format("ratings.dat", "movies.dat")
FLAGS = Format("u.data", "u.item")
FORMATS = (CSV, DAT, FLAGS)
_TAGS = "tags.dat"  # ml-10m has it, and ml-1m, whose other files have the same names, does not
_FILES = {LINKS, _TAGS, *(name for form in FORMATS for name in (form.ratings, form.films))}
_SEPARATORS = {DAT.ratings: "::", DAT.films: "::", FLAGS.ratings: "\t", FLAGS.films: "|"}
_UTF_8_AS_LATIN_1 = re.compile("Ã[\x80-\xbf]|ï»¿")


class Release:
    """A zip, a folder, or a bare links.csv."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self._encoding = path, encoding
        if path.is_dir():
            self.files = _outermost(map(str, [*path.glob("*"), *path.glob("*/*")]))
        elif path.suffix.lower() == ".csv":
            self.files = {LINKS: str(path)}
        else:
            with self._zip() as archive:
                self.files = _outermost(archive.namelist())

    @property
    def format(self) -> Format:
        found = [form for form in FORMATS if form.ratings in self.files or form.films in self.files]
        if len(found) != 1:
            raise Problem(
                f"{self.path} is not one MovieLens release, which has exactly one of "
                + ", ".join(form.ratings for form in FORMATS)
            )
        return found[0]

    @contextmanager
    def ratings(self, db: Database) -> Iterator[str]:
        columns = "userId", "movieId", "rating", "timestamp"
        with self._table(db, self.format.ratings, *columns) as rows:
            yield (
                "select userId as user_id, movieId as item_id, "
                "rating::decimal::double as rating, "  # a decimal refuses NaN
                f"epoch_ms(1000 * nullif(timestamp::bigint, 0)) as time from {rows}"  # 0: unknown
            )

    @contextmanager
    def films(self, db: Database) -> Iterator[str]:
        rest, listed = ["genres"], "split(genres, '|')"
        if self.format is FLAGS:
            rest = ["released", "video", "url", "unknown", *_GENRES.split()]
            flagged = (
                f"if({identifier(genre)} = '1', {literal(genre)}, null)"
                for genre in _GENRES.split()
            )
            listed = f"[{', '.join(flagged)}]"
        with self._table(db, self.format.films, "movieId", "title", *rest) as rows:
            genres = f"list_filter({listed}, lambda genre: genre != '(no genres listed)')"
            yield f"select movieId as item_id, title, {genres} as genres from {rows}"

    @contextmanager
    def links(self, db: Database) -> Iterator[str]:
        with self._table(db, LINKS, "movieId", "imdbId") as rows:
            yield f"select movieId as item_id, imdbId as imdb_id from {rows}"

    @contextmanager
    def _table(self, db: Database, name: str, *columns: str) -> Iterator[str]:
        """Yield SQL for some columns as text. CSV files name theirs; the others go by order."""
        with self._unpacked(name) as file, ExitStack() as stack:
            if name in _SEPARATORS:
                copy = stack.enter_context(self._in_utf8(file))
                rows = read_csv(copy, _SEPARATORS[name], len(columns), quote="")
                values = [f"trim(c{place})" for place in range(len(columns))]
            else:
                table = stack.enter_context(open_table(db, file, "utf-8-sig", columns))
                rows, values = table.rows, [table.id(column) for column in columns]
            names = ", ".join(map(identifier, columns))
            yield f"(select {', '.join(values)} from {rows}) as file({names})"

    def _in_utf8(self, file: Path) -> AbstractContextManager[Path]:
        """The titles of ml-100k and ml-1m are Latin-1. All else is UTF-8."""
        published = "utf-8" if _TAGS in self.files else "latin-1"
        if file.name in (DAT.films, FLAGS.films) and (self._encoding or published) == "latin-1":
            return utf8_copy(file, "latin-1", partial(_unless_garbled, file))
        return utf8_copy(file, "utf-8-sig")

    @contextmanager
    def _unpacked(self, name: str) -> Iterator[Path]:
        if name not in self.files:
            raise Problem(f"{self.path} has no {name}")
        if self.path.is_dir() or self.path.suffix.lower() == ".csv":
            yield Path(self.files[name])
            return
        with scratch_folder() as folder:
            with self._zip() as archive:
                if archive.getinfo(self.files[name]).file_size > UNPACKED_LIMIT:
                    raise Problem(f"{self.path}: {name} is over {UNPACKED_LIMIT // 10**9} GB")
                file = Path(archive.extract(self.files[name], folder))
            yield file

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        advice = "Delete it, and set path to a sound zip or to its unpacked folder"
        try:
            with zipfile.ZipFile(self.path) as archive:
                for name in map(PureWindowsPath, archive.namelist()):  # it knows both slashes
                    if name.anchor or ".." in name.parts:
                        raise Problem(
                            f'{self.path} holds the unsafe path "{name.as_posix()}". {advice}'
                        )
                yield archive
        except (*DAMAGE, RuntimeError) as error:  # the last, for a password
            raise Problem(
                f"{self.path} is not a whole, readable zip ({error}). {advice}"
            ) from error


def _outermost(paths: Iterable[str]) -> dict[str, str]:
    """Return a release's files by name, from the outermost folder with any; none if two tie."""
    folders: dict[tuple[str, ...], dict[str, str]] = {}
    for path in paths:
        *folder, name = PureWindowsPath(path).parts or ("",)
        if name in _FILES:
            folders.setdefault(tuple(folder), {})[name] = path
    depth = min(map(len, folders), default=0)
    outermost = [files for folder, files in folders.items() if len(folder) == depth]
    return outermost[0] if len(outermost) == 1 else {}


def _unless_garbled(file: Path, text: str) -> str:
    """Any bytes pass for Latin-1, so a copy that was saved anew would be misread in silence."""
    if found := _UTF_8_AS_LATIN_1.search(text):
        raise Problem(
            f'{file.name} has "{found[0]}", so it is not Latin-1 as GroupLens published it. If '
            'it is your own copy, set encoding = "utf-8" under [interactions]'
        )
    return text
