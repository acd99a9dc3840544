"""The paper's crawler, for those who have IMDb's consent, a mirror or saved pages."""

from typing import Annotated

from pipelines.sources.base import among
from pipelines.sources.content import Share, Values
from pipelines.sources.pages import HtmlPages, page_of
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import BaseUrl
from pipelines.sources.web.store import Page
from recsys.settings import Names

_ATTRIBUTES = (
    *("title", "synopsis", "keywords", "genres"),
    *("stars", "writers", "directors", "review", "release"),
)


class ImdbPages(HtmlPages):
    link = "imdb_id"
    local_route = (
        "IMDb refuses crawlers that lack its written consent, and this one obeys. Use the sources "
        '"imdb-datasets" and "wikipedia" instead, or set path to a folder of saved pages, or '
        "base_url to a mirror"
    )
    attributes: Annotated[Names, among(_ATTRIBUTES)] = _ATTRIBUTES
    base_url: BaseUrl = "https://www.imdb.com"
    min_fill: Share = 0.5

    def terms(self) -> str:
        return (
            f"IMDb's title pages from {self.base_url}, about 1 MB a film, where robots.txt allows. "
            "IMDb forbids crawling without its written consent."
        )

    def url(self, key: str) -> str:
        return f"{self.base_url}/title/{key}/"

    def fetch(self, fetcher: Fetcher, key: str) -> Page:
        return fetcher.client.get(self.url(key), page_of, crawl=True)

    def parse(self, body: bytes) -> Values | None:
        from pipelines.sources.imdb.title_page import parse_title_page  # bs4 is slow to import

        return parse_title_page(body)
