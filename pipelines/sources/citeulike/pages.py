"""Article pages, from the Wayback Machine or a folder. citeulike.org itself is never called."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Annotated

from pipelines.sources.base import among
from pipelines.sources.content import Values, tidy
from pipelines.sources.pages import HtmlPages, page_of
from pipelines.sources.web.errors import Absent, FetchError
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import BaseUrl
from pipelines.sources.web.store import Page
from recsys.settings import Names

if TYPE_CHECKING:
    from requests import Response

_ATTRIBUTES = ("title", "abstract", "authors", "publication", "publisher", "source", "tags", "year")
_CLOSED = datetime(2019, 3, 29, tzinfo=UTC)
_NEAREST = "20160101000000"  # well before the closure, since the nearest capture may be later


class CiteULikePages(HtmlPages):
    link = "citeulike_id"
    uncleaned_tags = True
    local_route = "To use saved pages, set path in this [[content]] to a folder of ID.html files"
    attributes: Annotated[Names, among(_ATTRIBUTES)] = _ATTRIBUTES
    base_url: BaseUrl = "https://web.archive.org"

    def terms(self) -> str:
        return (
            f"CiteULike's archived pages from {self.base_url}, about 150 kB an article, where "
            "robots.txt allows. The archive's terms of use apply."
        )

    def url(self, key: str) -> str:
        return f"{self.base_url}/web/{_NEAREST}id_/http://www.citeulike.org/article/{key}"

    def fetch(self, fetcher: Fetcher, key: str) -> Page:
        return fetcher.client.get(self.url(key), _capture, crawl=True)

    def parse(self, body: bytes) -> Values | None:
        from bs4 import BeautifulSoup  # slow to import

        page = BeautifulSoup(body, "lxml", from_encoding="utf-8")

        def texts(selector: str) -> list[str]:
            found = (str(tag.get("content") or tag.get_text(" ")) for tag in page.select(selector))
            return list(filter(None, map(tidy, found)))

        def meta(name: str) -> str | None:
            return next(iter(texts(f'meta[property="{name}"]')), None)

        if not (title := meta("dc:title")):
            return None
        return {
            "title": title,
            "abstract": " ".join(texts("div#abstract-body blockquote")) or None,
            "authors": texts('meta[property="dc:creator"]'),
            "publication": meta("prism:publicationName"),
            "publisher": meta("prism:publisher"),
            "source": meta("dc:source"),
            "tags": texts("ul#articleTagList a.tag"),
            "year": meta("prism:publicationYear"),
        }


def _capture(response: "Response", body: bytes) -> Page:
    try:
        captured = parsedate_to_datetime(response.headers.get("Memento-Datetime", ""))
    except ValueError as error:
        raise FetchError("not an archived page: it has no Memento-Datetime") from error
    if captured.replace(tzinfo=UTC) >= _CLOSED:  # then it shows the address's later owner
        raise Absent
    return page_of(response, body)
