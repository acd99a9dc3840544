"""Content from one page for each item: crawled, or saved in a folder."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.sources.content import ContentSource, Record, Values, modified
from pipelines.sources.web.crawl import crawl
from pipelines.sources.web.errors import Transient
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.store import Page
from pipelines.warehouse.database import Database
from recsys.errors import Problem

if TYPE_CHECKING:
    from requests import Response


def page_of(response: "Response", body: bytes) -> Page:
    if not body.strip():
        raise Transient("an empty reply")
    return Page(response.url, body)


class Crawled(ContentSource):
    @abstractmethod
    def url(self, key: str) -> str: ...

    @abstractmethod
    def parse(self, body: bytes) -> Values | None:
        """Return a page's attributes, or None if it is not the kind of page that was asked for."""

    def crawled(
        self, keys: Sequence[str], fetcher: Fetcher, fetch: Callable[[str], Page]
    ) -> Iterator[Record]:
        with fetcher.store.shelf(self.base_url, self.source) as shelf:
            progress = partial(fetcher.watcher.advance, f"fetching {self.source}")
            failures = crawl(keys, shelf, self.url, fetch, progress)
        for key, error in failures.items():
            yield Record(key, error.status, self.url(key), reason=str(error))
        for key in self.reading([key for key in keys if key not in failures], fetcher):
            yield self.record(key, shelf.get(key), shelf.file(key))

    def reading(self, keys: Sequence[str], fetcher: Fetcher) -> Iterator[str]:
        for done, key in enumerate(keys, start=1):
            yield key
            fetcher.watcher.advance(f"reading {self.source}", done, len(keys))

    def record(self, key: str, page: Page, file: Path) -> Record:
        if page.body is None:
            return Record(key, "absent", page.url, page.fetched_at)
        if values := self.parse(page.body):
            return Record(key, "found", page.url, page.fetched_at, values)
        reason = f"not a page that {self.source} can read; delete or replace {file}"
        return Record(key, "failed", page.url, page.fetched_at, reason=reason)


class HtmlPages(Crawled):
    """With `path`, a folder of pages named KEY.html is read, and nothing is fetched."""

    @abstractmethod
    def fetch(self, fetcher: Fetcher, key: str) -> Page: ...

    def inputs(self) -> list[Path]:
        if self.path and self.path.is_dir():
            return sorted(self.path.glob("*.html"))
        return [self.path] if self.path else []

    def records(self, keys: Sequence[str], fetcher: Fetcher, db: Database) -> Iterator[Record]:
        if self.path is None:
            yield from self.crawled(keys, fetcher, partial(self.fetch, fetcher))
            return
        saved = {self.key(file.stem): file for file in self.inputs()}
        if not (present := [key for key in keys if key in saved]):
            raise Problem(f"{self.path} is not a folder with pages named like {keys[0]}.html")
        for key in self.reading(present, fetcher):
            file = saved[key]
            yield self.record(key, Page(str(file), file.read_bytes(), modified(file)), file)
