"""Each film's English Wikipedia article and its subjects, from Wikidata's query service."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from urllib.parse import urlencode

from pipelines.sources.web.errors import (
    Absent,
    Blocked,
    FetchError,
    Throttled,
    Unfinished,
    Unreachable,
)
from pipelines.sources.web.fetcher import Fetcher
from pipelines.sources.web.store import Page

SERVICE = "https://query.wikidata.org"
SUCCESSORS = {SERVICE: "https://query-next.wikidata.org"}
"""The service is to close in 2027, but its successor does not yet admit every client."""

_FILMS_A_QUERY = 4000  # queries are rationed, to as few as one a minute
_GROW_AFTER = 4  # answers in a row
_LONGEST_URL = 7000
# A union gives one row a value, where optional patterns would give their cross product.
# A label in "mul" stands for every language that has none of its own.
_QUERY = """PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX schema: <http://schema.org/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?imdb ?article ?topic ?subject WHERE {
  VALUES ?imdb { %s }
  ?film wdt:P345 ?imdb .
  { ?page schema:about ?film ; schema:isPartOf <https://en.wikipedia.org/> ; schema:name ?article }
  UNION
  { ?film wdt:P921 ?topic . ?topic rdfs:label ?subject
    FILTER (LANG(?subject) = "en" || LANG(?subject) = "mul") }
}"""

Row = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Facts:
    articles: list[str]
    subjects: list[str]


class _TooMany(Exception):
    """A query of several films ran out of time."""


class Wikidata:
    """Asked about one of `films`, it fetches and stores the facts of the next ones too."""

    def __init__(self, fetcher: Fetcher, base_url: str, films: Sequence[str]) -> None:
        self._fetcher, self._base_url, self._films = fetcher, base_url, films
        self._service, self._batch_size, self._answers_in_a_row = base_url, _FILMS_A_QUERY, 0

    def facts(self, film: str) -> Facts:
        with self._fetcher.store.shelf(self._base_url, "wikidata") as shelf:
            if film not in shelf:
                onwards = self._films[self._films.index(film) :]
                lacking = (other for other in onwards if other not in shelf)
                for asked, rows in self._fetch(list(islice(lacking, _FILMS_A_QUERY))).items():
                    shelf.put(asked, Page(f"{self._service}/sparql", json.dumps(rows).encode()))
            return _facts(json.loads(shelf.get(film).body or b"[]"))

    def _fetch(self, films: list[str]) -> dict[str, list[Row]]:
        """Return the rows of the first films: as many as the service can answer for in time."""
        while True:
            batch = films[: self._batch_size]
            try:
                rows = self._fetcher.client.retrying(partial(self._query, batch))
            except _TooMany:
                self._batch_size, self._answers_in_a_row = len(batch) // 2, 0
                self._fetcher.watcher.say(
                    f"Wikidata did not answer for {len(batch):,} films in time; "
                    f"asking for {self._batch_size:,}."
                )
            except (Blocked, Throttled):  # a refusal is not got round
                raise
            except FetchError as error:
                self._turn_to_successor(error)
            else:
                self._answers_in_a_row += 1
                if self._answers_in_a_row % _GROW_AFTER == 0:  # its trouble may have passed
                    self._batch_size = min(2 * self._batch_size, _FILMS_A_QUERY)
                return {film: rows[film] for film in batch}

    def _turn_to_successor(self, error: FetchError) -> None:
        if not (successor := SUCCESSORS.get(self._service)):
            raise error
        self._fetcher.watcher.say(f"{self._service} failed ({error}); trying {successor}.")
        self._service, self._batch_size = successor, _FILMS_A_QUERY

    def _query(self, films: list[str]) -> defaultdict[str, list[Row]]:
        endpoint = f"{self._service}/sparql"
        form = {"query": _QUERY % " ".join(map(json.dumps, films)), "format": "json"}
        url = f"{endpoint}?{urlencode(form)}"  # the service caches a GET, but limits its length
        client = self._fetcher.client
        try:
            _, body = (
                client.once(url) if len(url) <= _LONGEST_URL else client.once(endpoint, form=form)
            )
            return _rows_by_film(body)
        except Absent as error:
            raise Unreachable(f"there is no API at {endpoint}") from error
        except Unfinished as error:
            if len(films) > 1:
                raise _TooMany from error
            raise


def _rows_by_film(body: bytes) -> defaultdict[str, list[Row]]:
    try:
        reply = json.loads(body)
    except ValueError as error:  # a query that times out halfway still has status 200
        raise Unfinished("the reply is not JSON") from error
    rows = defaultdict(list)
    try:
        for row in reply["results"]["bindings"]:
            rows[row["imdb"]["value"]].append(row)
    except (KeyError, TypeError) as error:
        raise FetchError("the reply is not a query's results") from error
    return rows


def _facts(rows: list[Row]) -> Facts:
    """A topic's default label counts only if it has none in English."""
    labels = [row for row in rows if "subject" in row]
    english = [row for row in labels if row["subject"].get("xml:lang") != "mul"]
    named_in_english = [row.get("topic") for row in english]
    defaults = [row for row in labels if row.get("topic") not in named_in_english]
    return Facts(
        articles=sorted({row["article"]["value"] for row in rows if "article" in row}),
        subjects=sorted({row["subject"]["value"] for row in english + defaults}),
    )
