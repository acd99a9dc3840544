"""MovieLens's three layouts, in a zip or a folder."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from pipelines.sources.tables.delimited import read_csv
from pipelines.sources.tables.text import utf8_copy
from pipelines.sources.web.download import DAMAGE
from recsys.errors import Problem

LINKS = "links.csv"
UNPACKED_LIMIT = 4 * 10**9
_GENRES = (  # in the order of ml-100k's flags, after "unknown"
    "Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror "
    "Musical Mystery Romance Sci-Fi Thriller War Western"
)


@dataclass(frozen=True)
class Layout:
    ratings: str
    films: str
    separator: str
    film_separator: str


CSV = Layout("ratings.csv", "movies.csv", ",", ",")
DAT = Layout("ratings.dat", "movies.dat", "::", "::")
FLAGS = Layout("u.data", "u.item", "\t", "|")
LAYOUTS = (CSV, DAT, FLAGS)


class Release:
    """A zip or a folder. Its files are found by name, at the top or one folder down."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_dir():
            found = [*sorted(path.glob("*/*"), reverse=True), *path.glob("*")]
            self.files = {file.name: str(file) for file in found}
        elif path.suffix.lower() == ".csv":
            self.files = {LINKS: str(path)}
        else:
            with self._zip() as archive:
                self.files = {PureWindowsPath(name).name: name for name in archive.namelist()}

    @property
    def layout(self) -> Layout:
        found = [it for it in LAYOUTS if it.ratings in self.files or it.films in self.files]
        if len(found) != 1:
            raise Problem(
                f"{self.path} is not one MovieLens release, which has exactly one of "
                + ", ".join(layout.ratings for layout in LAYOUTS)
            )
        return found[0]

    @contextmanager
    def ratings(self) -> Iterator[str]:
        with self._table(self.layout.ratings, self.layout.separator, 4) as rows:
            yield (
                "select trim(c0) as user_id, trim(c1) as item_id, c2::double as rating, "
                f"epoch_ms(1000 * nullif(c3::bigint, 0)) as time from {rows}"  # 0 means unknown
            )

    @contextmanager
    def films(self) -> Iterator[str]:
        width, genres = 3, "split(c2, '|').list_filter(lambda it: it != '(no genres listed)')"
        if self.layout is FLAGS:
            names = _GENRES.split()
            flagged = (f"if(c{n} = '1', $${name}$$, null)" for n, name in enumerate(names, start=6))
            width, genres = (
                6 + len(names),
                f"[{', '.join(flagged)}].list_filter(lambda it: it not null)",
            )
        with self._table(self.layout.films, self.layout.film_separator, width) as rows:
            yield f"select trim(c0) as item_id, c1 as title, {genres} as genres from {rows}"

    @contextmanager
    def links(self) -> Iterator[str]:
        with self._table(LINKS, ",", 3) as rows:
            yield f"select trim(c0) as item_id, c1 as imdb_id from {rows}"

    @contextmanager
    def _table(self, name: str, separator: str, width: int) -> Iterator[str]:
        is_csv = name.endswith(".csv")  # only these have a header, and quotes
        with self._unpacked(name) as file, utf8_copy(file, _encoding(file)) as copy:
            yield read_csv(copy, separator, width, skip=int(is_csv), quote='"' * is_csv)

    @contextmanager
    def _unpacked(self, name: str) -> Iterator[Path]:
        if name not in self.files:
            raise Problem(f"{self.path} has no {name}")
        if self.path.is_dir() or self.path.suffix.lower() == ".csv":
            yield Path(self.files[name])
            return
        with TemporaryDirectory(prefix="recsys-") as folder:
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


def _encoding(file: Path) -> str:
    """ml-1m is Latin-1 and ml-10m is UTF-8, under the same file names."""
    if file.name not in (DAT.films, FLAGS.films):
        return "utf-8-sig"
    try:
        file.read_bytes().decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8-sig"
