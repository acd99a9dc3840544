"""Plots from English Wikipedia and subjects from Wikidata, by IMDb id."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

from pipelines.sources.base import among
from pipelines.sources.content import Record, Values, modified, tidy
from pipelines.sources.files import ItemsFile
from pipelines.sources.pages import Crawled
from pipelines.sources.web.errors import Absent, FetchError, Throttled, Transient, Unreachable
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.network import BaseUrl
from pipelines.sources.web.store import Page
from pipelines.sources.wikidata import SERVICE, Wikidata
from pipelines.warehouse.database import Database
from recsys.settings import Names

if TYPE_CHECKING:
    from requests import Response

_ATTRIBUTES = ("synopsis", "keywords")
_CONTINUATIONS = 10
_EXTRACT = {
    **{"action": "query", "format": "json", "formatversion": 2, "maxlag": 5, "redirects": 1},
    **{"prop": "extracts", "explaintext": 1, "exsectionformat": "wiki"},
}
_PLOT = re.compile(
    r"^== *(?:plot|synopsis|premise|story|summary)[^=\n]*==$(.*?)(?=^==[^=]|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


class Wikipedia(Crawled):
    link = "imdb_id"
    local_route = (
        "To use text of your own, set path in this [[content]] to a CSV or JSON Lines file with "
        "the columns imdb_id, synopsis and keywords"
    )
    attributes: Annotated[Names, among(_ATTRIBUTES)] = _ATTRIBUTES
    base_url: BaseUrl = "https://en.wikipedia.org"
    wikidata_url: BaseUrl = SERVICE

    def inputs(self) -> list[Path]:
        return [self.path] if self.path else []

    def terms(self) -> str:
        return (
            f"An article a film from {self.base_url} (CC BY-SA), and subjects from Wikidata (CC0). "
            "Wikipedia allows 200 a minute with your email in RECSYS_CONTACT, and 10 without."
        )

    def url(self, key: str) -> str:
        return f"{self.wikidata_url}/sparql#{key}"

    def records(self, keys: Sequence[str], fetcher: Fetcher, db: Database) -> Iterator[Record]:
        if self.path:
            return self._local(self.path, db)
        wikidata = Wikidata(fetcher, self.wikidata_url, keys)
        return self.crawled(keys, fetcher, partial(self._film, fetcher, wikidata))

    def parse(self, body: bytes) -> Values:
        film = json.loads(body)
        plot = _PLOT.search(film["extract"])
        text = re.sub(r"(?m)^=+.*=+$", "", plot[1]) if plot else None
        return {"synopsis": tidy(text), "keywords": film["subjects"]}

    def _local(self, path: Path, db: Database) -> Iterator[Record]:
        with ItemsFile(path=path, id=self.link, attributes=self.attributes).query(db) as rows:
            films = db.records(f"from ({rows}) order by all")
        when = modified(path)
        for film in films:
            if key := self.key(film["item_id"] or ""):
                plots, subjects = (_listed(film.get(name)) for name in _ATTRIBUTES)
                values: Values = {"synopsis": " ".join(plots), "keywords": subjects}
                yield Record(key, "found", str(path), when, values)

    def _film(self, fetcher: Fetcher, wikidata: Wikidata, key: str) -> Page:
        facts = wikidata.facts(key)
        if not facts.articles and not facts.subjects:
            raise Absent
        url, extract = self.url(key), ""
        if facts.articles:
            url, extract = self._extract(fetcher, facts.articles[0])
        return Page(url, json.dumps({"subjects": facts.subjects, "extract": extract}).encode())

    def _extract(self, fetcher: Fetcher, article: str) -> tuple[str, str]:
        """Return the address that was asked, and the whole article as plain text."""
        more: dict[str, Any] = {}
        for _ in range(_CONTINUATIONS):
            url = f"{self.base_url}/w/api.php?{urlencode(_EXTRACT | {'titles': article} | more)}"
            reply = _ask(fetcher, url)
            text = "".join(page.get("extract", "") for page in reply["query"].get("pages", []))
            if text or not (more := reply.get("continue")):
                return url, text
        raise FetchError("the reply is continued without end")


def _listed(value: str | list[str] | None) -> list[str]:
    return list(filter(None, value if isinstance(value, list) else [value]))


def _ask(fetcher: Fetcher, url: str) -> Any:
    try:
        return fetcher.client.get(url, _answer, crawl=False)
    except Absent as error:
        raise Unreachable(f"there is no API at {url.partition('?')[0]}") from error


def _answer(_: "Response", body: bytes) -> Any:
    """The API's refusals come as HTTP 200, and must not pass for empty answers."""
    try:
        reply = dict(json.loads(body))
    except (ValueError, TypeError) as error:
        raise Transient("the reply is not JSON") from error
    if "query" in reply:
        return reply
    code = reply.get("error", {}).get("code", "no answer")
    said = f"the API says {code}"
    if code in ("maxlag", "ratelimited", "readonly"):
        raise Throttled(said)
    raise (Transient if code.startswith("internal_api_error") else FetchError)(said)
