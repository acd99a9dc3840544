"""MovieLens (Harper and Konstan, 2015)."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator

from pipelines.sources.base import InteractionSource, ItemSource, LinkKind, LocalPath, among
from pipelines.sources.dataset import Dataset
from pipelines.sources.movielens.release import CSV, FLAGS, LINKS, Release
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import BaseUrl
from pipelines.warehouse.database import Database
from recsys.errors import Problem
from recsys.settings import Names, require_known

# Each zip's MD5, and about how many megabytes it has.
_ZIPS = {
    "ml-100k": ("0e33842e24a9c977be4e0107933c0723", 5),
    "ml-1m": ("c4d9eecfca2ab87c1945afe126590906", 6),
    "ml-10m": ("ce571fd55effeba0271552578f2648bd", 65),
    "ml-20m": ("cd245b17a1ae2cc31bb14903e1204af3", 190),
    "ml-25m": ("6b51fb2759a8657d3bfcbfc42b592ada", 250),
    "ml-32m": ("d472be332d4daa821edc399621853b57", 240),
    "ml-latest-small": (None, 1),  # it changes with each build
}
_WITHOUT_LINKS = ("ml-1m", "ml-10m")
_NO_LINKS = "ml-100k's ids are its own, so no links.csv serves it; give [items] an imdb_id column"


def _known(dataset: str) -> str:
    require_known("dataset", dataset, _ZIPS)
    return dataset


class _Zip(Dataset):
    dataset: Annotated[str, AfterValidator(_known)] = "ml-1m"
    base_url: BaseUrl = "https://files.grouplens.org/datasets/movielens"
    encoding: Literal["latin-1", "utf-8"] | None = None
    """Of the titles, in a copy that was saved anew."""

    @property
    def release(self) -> Release:
        published = "utf-8" if self.dataset == "ml-10m" else None
        return Release(self.local, self.encoding or published)

    def location(self) -> dict[str, Any]:
        return super().location() | {"encoding": self.encoding}

    @property
    def local_route(self) -> str:
        return "To use a zip or folder of your own, set path under [interactions]"

    def downloads(self) -> dict[str, str | None]:
        return {f"{self.dataset}.zip": _ZIPS[self.dataset][0]}

    def inputs(self) -> list[Path]:
        if self.path and self.path.is_dir():
            return sorted(map(Path, Release(self.path).files.values()))
        return [self.path] if self.path else []

    def terms(self) -> str:
        return (
            f"MovieLens {self.dataset}, about {_ZIPS[self.dataset][1]} MB. For non-commercial "
            "research, on the terms in its README; cite Harper and Konstan (2015)."
        )

    def _within(self, downloads: Path) -> Path:
        return downloads / f"{self.dataset}.zip"


class Films(_Zip, ItemSource):
    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.release.films(db) as films:
            yield f"select item_id, {', '.join(self.attributes)} from ({films})"


class _Lender(Films):
    """A later release, for its links."""

    dataset: str = "ml-25m"

    @property
    def local_route(self) -> str:
        return "To use a later release or a links.csv of your own, set links under [interactions]"

    def terms(self) -> str:
        return f"For the films' IMDb ids only: {super().terms()}"


class Links(Films):
    """The films' IMDb ids: the release's own, or else a later release's."""

    lender: _Lender

    @property
    def _borrows(self) -> bool:
        if self.lender.path:
            return True
        if not self.path:
            return self.dataset in _WITHOUT_LINKS
        return not (self.path.exists() and LINKS in Release(self.path).files)

    @property
    def address(self) -> str:
        return self.lender.address if self._borrows else super().address

    def inputs(self) -> list[Path]:
        return [*super().inputs(), *self.lender.inputs()]

    def notice(self) -> str | None:
        return self.lender.notice() if self._borrows else None

    def fetch(self, fetcher: Fetcher) -> Self:
        own = super().fetch(fetcher)
        if own.release.format is FLAGS:
            raise Problem(_NO_LINKS)
        if not own._borrows:
            return own
        return own.model_copy(update={"lender": self.lender.fetch(fetcher)})

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        own = self.release
        later = Release(self.lender.local) if self._borrows else own
        with later.links(db) as links:
            if later is own or CSV.films not in later.files:
                yield links
                return
            # An id may name another film in another release, but many titles are only respelled.
            with own.films(db) as films, later.films(db) as later_films:
                yield f"""
                    select item_id, imdb_id
                    from ({links}) join ({films}) as own using (item_id)
                    join ({later_films}) as later using (item_id)
                    where list_has_any({_words("own.title")}, {_words("later.title")})
                        or jaro_similarity(own.title[:-7], later.title[:-7]) > 0.8
                """


def _words(title: str) -> str:
    """Return SQL for a title's words, less its year and the commonest ones."""
    noise = r"\(\d{4}\)|\b(the|an?|of|and|in|to|on|l[ae]s?)\b"
    plain = f"regexp_replace(lower(strip_accents({title})), '{noise}', '', 'g')"
    return f"regexp_extract_all({plain}, '[a-z0-9]+')"


class MovieLens(_Zip, InteractionSource):
    min_rating: float | None = 4
    attributes: Annotated[Names, among(("title", "genres"))] = ("title", "genres")
    links: LocalPath | None = None

    @property
    def has_time(self) -> bool:
        return True

    def own_items(self) -> Films:
        return Films(**self.location(), dataset=self.dataset, attributes=self.attributes)

    def link_source(self, kind: LinkKind, items: ItemSource | None) -> ItemSource | None:
        if kind != "imdb_id":
            raise ValueError(f"needs each item's {kind}, which MovieLens does not give")
        if items and not self.links:
            return super().link_source(kind, items)
        lender = _Lender(**self.location(), attributes=(kind,)).model_copy(
            update={"path": self.links}
        )
        return Links(**self.location(), dataset=self.dataset, attributes=(kind,), lender=lender)

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        with self.release.ratings(db) as ratings:
            yield ratings
