"""Plots from English Wikipedia and subjects from Wikidata, by IMDb id."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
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
from pipelines.warehouse.database import Database
from recsys.settings import Names

if TYPE_CHECKING:
    from requests import Response

_ATTRIBUTES = ("synopsis", "keywords")
_FILMS_A_QUERY = 100
_CONTINUATIONS = 10
# A union gives one row a value, where optional patterns would give their cross product.
_FACTS = """SELECT ?imdb ?article ?subject WHERE {
  VALUES ?imdb { %s }
  ?film wdt:P345 ?imdb .
  { ?page schema:about ?film ; schema:isPartOf <https://en.wikipedia.org/> ; schema:name ?article }
  UNION
  { ?film wdt:P921 ?topic . ?topic rdfs:label ?subject FILTER (LANG(?subject) = "en") }
}"""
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
    wikidata_url: BaseUrl = "https://query.wikidata.org"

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
        return self.crawled(keys, fetcher, partial(self._film, fetcher, keys))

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

    def _film(self, fetcher: Fetcher, keys: Sequence[str], key: str) -> Page:
        facts = self._facts(fetcher, keys, key)
        articles, subjects = (
            sorted({row[name]["value"] for row in facts if name in row})
            for name in ("article", "subject")
        )
        if not articles and not subjects:
            raise Absent
        url, extract = self._extract(fetcher, articles[0]) if articles else (self.url(key), "")
        return Page(url, json.dumps({"subjects": subjects, "extract": extract}).encode())

    def _facts(self, fetcher: Fetcher, keys: Sequence[str], key: str) -> list[Any]:
        """Return a film's rows from Wikidata, which is asked about the next films too."""
        endpoint = f"{self.wikidata_url}/sparql"
        with fetcher.store.shelf(self.wikidata_url, "wikidata") as shelf:
            if key not in shelf:
                lacking = (it for it in keys[keys.index(key) :] if it not in shelf)
                batch = list(islice(lacking, _FILMS_A_QUERY))
                query = _FACTS % " ".join(map(json.dumps, batch))
                url = f"{endpoint}?{urlencode({'query': query, 'format': 'json'})}"
                rows = _ask(fetcher, url, "results")["results"]["bindings"]
                for film in batch:
                    own = [row for row in rows if row["imdb"]["value"] == film]
                    shelf.put(film, Page(endpoint, json.dumps(own).encode()))
            return json.loads(shelf.get(key).body or b"[]")

    def _extract(self, fetcher: Fetcher, article: str) -> tuple[str, str]:
        """Return the address that was asked, and the whole article as plain text."""
        more: dict[str, Any] = {}
        for _ in range(_CONTINUATIONS):
            url = f"{self.base_url}/w/api.php?{urlencode(_EXTRACT | {'titles': article} | more)}"
            reply = _ask(fetcher, url, "query")
            text = "".join(page.get("extract", "") for page in reply["query"].get("pages", []))
            if text or not (more := reply.get("continue")):
                return url, text
        raise FetchError("the reply is continued without end")


def _listed(value: str | list[str] | None) -> list[str]:
    return list(filter(None, value if isinstance(value, list) else [value]))


def _ask(fetcher: Fetcher, url: str, expected: str) -> Any:
    """Return an API's reply. Its refusals come as HTTP 200, and must not pass for empty answers."""

    def read(_: "Response", body: bytes) -> Any:
        try:
            reply = dict(json.loads(body))
        except (ValueError, TypeError) as error:  # as when a query times out halfway
            raise Transient("the reply is not JSON") from error
        if expected in reply:
            return reply
        code = reply.get("error", {}).get("code", "no answer")
        raise (Throttled if code in ("maxlag", "ratelimited") else FetchError)(
            f"the API says {code}"
        )

    try:
        return fetcher.client.get(url, read, crawl=False)
    except Absent as error:
        raise Unreachable(f"there is no API at {url.partition('?')[0]}") from error
