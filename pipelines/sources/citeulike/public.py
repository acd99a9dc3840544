"""citeulike-a and citeulike-t (Wang, Chen and Li, 2013)."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pipelines.sources.base import InteractionSource, ItemSource, LinkKind, among
from pipelines.sources.citeulike import dat
from pipelines.sources.content import LISTS
from pipelines.sources.dataset import Dataset
from pipelines.sources.web.network import BaseUrl
from pipelines.warehouse.database import Database
from recsys.settings import Names

_REPOSITORIES = "https://raw.githubusercontent.com/js05212"
# For each attribute, its reader and the files that it takes.
_READERS: dict[str, dict[str, tuple[Callable[..., Mapping[int, Any]], list[str]]]] = {
    "citeulike-a": {
        "title": (partial(dat.raw_data, "raw.title"), ["raw-data.csv"]),
        "abstract": (partial(dat.raw_data, "raw.abstract"), ["raw-data.csv"]),
        "citeulike_id": (partial(dat.raw_data, "citeulike.id"), ["raw-data.csv"]),
        "tags": (dat.tags_by_article, ["item-tag.dat", "tags.dat"]),
    },
    "citeulike-t": {
        "text": (dat.bags_of_words, ["mult.dat", "vocabulary.dat"]),
        "tags": (dat.tags_by_tag, ["tag-item.dat", "tags.dat"]),
    },
}
_SHA256 = {
    "citeulike-a": {
        "users.dat": "53211d82c14ff261e595634d285ed9fbf8049cf81dcb751d924d695b9612a02c",
        "item-tag.dat": "0f7b432796a5038ed2631c02b99d70e636123673afc11bf9e051de5b49467890",
        "tags.dat": "c02b3e5ee1a57f88f3a598b2040018bb198f54cd0c11116fa7a0db905b6f60e3",
    },
    "citeulike-t": {
        "users.dat": "02d5d429b2c0362e0ed79f6ef204666b4092563d21493abf4dfb521e8a7078bf",
        "mult.dat": "5ed81e6fdbf8d475122d4a18d622202571ac80f27be017e194a1957da585283d",
        "vocabulary.dat": "d58f0e6ce40da9e57c7ad6bbb2d0f1351730e3ecfcbbdf14eec07d493ce539e1",
        "tag-item.dat": "e2b80fc0e023780b63c00a397a2d0934eff6dbaf8a1b918778698361dae7ce6b",
        "tags.dat": "2f1e6dd94fe216a4453caf67e337c45f73938373b21d2aa3b6d2696387449e76",
    },
}


class _Repository(Dataset):
    def inputs(self) -> list[Path]:
        return [self.path / name for name in self.downloads()] if self.path else []


class Articles(_Repository, ItemSource):
    uncleaned_tags = True

    def downloads(self) -> dict[str, str | None]:
        names = (
            name for attribute in self.attributes for name in _READERS[self.source][attribute][1]
        )
        return {name: _SHA256[self.source].get(name) for name in names}

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        import polars as pl

        values = {}
        for attribute in self.attributes:
            read, names = _READERS[self.source][attribute]
            values[attribute] = read(*(self.local / name for name in names))
        ids = sorted(set().union(*values.values()))
        columns = (
            pl.Series(name, map(found.get, ids), pl.List(str) if name in LISTS else pl.String)
            for name, found in values.items()
        )
        frame = pl.DataFrame([pl.Series("item_id", ids).cast(pl.String), *columns])
        with db.viewing(frame) as articles:
            yield f"from {articles}"


class _Libraries(_Repository, InteractionSource):
    megabytes: ClassVar[int]
    attributes: Names

    def downloads(self) -> dict[str, str | None]:
        return {"users.dat": _SHA256[self.source]["users.dat"]}

    def terms(self) -> str:
        return (
            f"{self.source}, about {self.megabytes} MB. It states no licence; its authors ask you "
            "to cite Wang, Chen and Li (2013)."
        )

    def own_items(self) -> Articles:
        return Articles(**self.location(), attributes=self.attributes)

    def link_source(self, kind: LinkKind, items: ItemSource | None) -> ItemSource:
        if kind not in _READERS[self.source]:
            raise ValueError(f"needs each item's {kind}, which {self.source} does not give")
        return Articles(**self.location(), attributes=(kind,))

    @contextmanager
    def query(self, db: Database) -> Iterator[str]:
        import polars as pl

        libraries = dat.counted(self.local / "users.dat", lambda article: str(int(article)))
        frame = pl.DataFrame({"articles": libraries}, {"articles": pl.List(str)}).with_row_index()
        with db.viewing(frame) as users:
            yield f"select index::varchar as user_id, unnest(articles) as item_id from {users}"


class CiteULikeA(_Libraries):
    megabytes = 26
    base_url: BaseUrl = f"{_REPOSITORIES}/citeulike-a/91b603922d7f2d3db18071d4798bf78c9c5d1680"
    attributes: Annotated[Names, among(("title", "abstract", "tags"))] = (
        "title",
        "abstract",
        "tags",
    )


class CiteULikeT(_Libraries):
    megabytes = 7
    base_url: BaseUrl = f"{_REPOSITORIES}/citeulike-t/4f103c6ea0fe407b23be230837b65517e613c34a"
    attributes: Annotated[Names, among(("text", "tags"))] = ("text", "tags")
