"""Wikidata and Wikipedia, as other clients report that they behave under load."""

import gzip
import hashlib
import json

import pytest

from pipelines.sources import wikidata
from pipelines.sources.web import errors
from pipelines.sources.wikidata import Facts, Wikidata
from tests.sources import formats
from tests.sources.formats import films_in, rationed, tt
from tests.sources.helpers import item, pauses, problem, statuses
from tests.sources.server import Reply, Server, closed_port

FILMS = [tt(n) for n in range(1, 41)]
GRAPH = """
@prefix : <http://www.wikidata.org/entity/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
:film wdt:P345 "tt0000001" ; wdt:P921 :english, :default, :both, :french .
:english rdfs:label "fog"@en, "Nebel"@de .
:default rdfs:label "Apollo 13"@mul .
:both rdfs:label "Vienna"@en, "Wien"@mul .
:french rdfs:label "marée"@fr .
:en schema:about :film ; schema:isPartOf <https://en.wikipedia.org/> ; schema:name "Tale"@en .
:de schema:about :film ; schema:isPartOf <https://de.wikipedia.org/> ; schema:name "Mär"@de .
"""


def articles(fetcher, url, films=FILMS):
    """Return how many of the films have the article that the server gives them."""
    source = Wikidata(fetcher, url, films)
    return sum(source.facts(film).articles == [f"Tale & {film}"] for film in films)


def batch_sizes(server):
    return [len(films_in(request)) for request in server.requests]


def test_the_query_is_standard_sparql_and_keeps_a_subject_with_only_a_default_label(
    fetcher, server
):
    oxigraph = pytest.importorskip("pyoxigraph")  # an engine that declares no prefixes of its own
    graph = oxigraph.Store()
    graph.load(GRAPH, oxigraph.RdfFormat.TURTLE)
    server.routes["/sparql"] = lambda request: graph.query(request.query["query"]).serialize(
        format=oxigraph.QueryResultsFormat.JSON
    )
    source = Wikidata(fetcher(), server.url, FILMS)
    assert source.facts(tt(1)) == Facts(["Tale"], ["Apollo 13", "Vienna", "fog"])
    assert source.facts(tt(2)) == Facts([], [])


def test_the_films_of_ml_1m_take_one_query(fetcher, server):
    server.routes["/sparql"] = rationed(formats.wikidata)
    assert articles(fetcher(), server.url, [tt(n) for n in range(3849)]) == 3849
    assert batch_sizes(server) == [3849]


def test_a_long_retry_after_is_shown_and_sat_out(fetcher, server, monkeypatch):
    monkeypatch.setattr(wikidata, "_FILMS_A_QUERY", 15)
    server.routes["/sparql"] = rationed(formats.wikidata)
    patient = fetcher(retries=3)
    assert articles(patient, server.url) == 40
    assert pauses(server.requests) == [0, 1000, 0, 1000]
    assert patient.watcher.said[0].endswith("asked for a pause; waiting 0:16:39.")
    assert ("seconds waited", 500, 999) in patient.watcher.progress


def test_queries_at_wikidatas_pace_are_never_throttled(fetcher, server, monkeypatch):
    monkeypatch.setattr(wikidata, "_FILMS_A_QUERY", 15)
    server.routes["/sparql"] = rationed(formats.wikidata)
    assert articles(fetcher(delay=fetcher().network.pace(wikidata.SERVICE)), server.url) == 40
    assert batch_sizes(server) == [15, 15, 10]


@pytest.mark.parametrize(
    "timeout",
    [Reply("java.util.concurrent.TimeoutException", 500), '{"results": {"bindings": [{"imdb"'],
    ids=["500", "cut off"],
)
def test_a_query_that_times_out_is_asked_again_for_fewer_films(fetcher, server, timeout):
    server.routes["/sparql"] = lambda request: (
        timeout if len(films_in(request)) > 12 else formats.wikidata(request)
    )
    assert articles(fetcher(retries=3), server.url) == 40
    assert batch_sizes(server) == [40, 20, 10, 10, 10, 10]


def test_batches_grow_again_after_an_outage(fetcher, server):
    server.routes["/sparql"] = [*[Reply(status=500)] * 4, formats.wikidata]
    assert articles(fetcher(), server.url) == 40
    assert batch_sizes(server) == [40, 20, 10, 5, 2, 2, 2, 2, 4, 4, 4, 4, 8, 8]


@pytest.mark.parametrize("closure", [None, 410, 503])
def test_when_the_service_has_closed_its_successor_is_asked(fetcher, server, monkeypatch, closure):
    server.routes["/sparql"] = Reply(status=closure)
    closed = server.url if closure else closed_port()
    with Server() as successor:
        successor.routes["/sparql"] = formats.wikidata
        monkeypatch.setitem(wikidata.SUCCESSORS, closed, successor.url)
        assert articles(fetcher(), closed) == 40
    assert batch_sizes(successor) == [40]


def test_a_refusal_is_not_taken_to_the_successor(fetcher, server, monkeypatch):
    server.routes["/sparql"] = Reply("Banned for a day.", 403)
    monkeypatch.setitem(wikidata.SUCCESSORS, server.url, f"{server.url}/next")
    with pytest.raises(errors.Blocked, match="Banned for a day"):
        articles(fetcher(), server.url)
    assert server.asked() == ["/sparql"]


def api_error(code, **headers):
    return Reply(json.dumps({"error": {"code": code}}), headers=headers)


def test_an_internal_error_of_wikipedia_is_tried_again(plots, server):
    server.routes["/w/api.php"] = [api_error("internal_api_error_DBQueryError"), formats.wikipedia]
    assert statuses(plots.configure(network={"retries": 1})) == {"found": 40}


def test_a_quarter_of_an_hour_of_lag_is_sat_out(plots, server):
    def lagging(request):
        if request.time < server.requests[0].time + 900:
            return api_error("maxlag", **{"Retry-After": 5})
        return formats.wikipedia(request)

    server.routes["/w/api.php"] = lagging
    assert statuses(plots.configure(network={"retries": 3})) == {"found": 40}
    assert min(pause for pause in pauses(server.requests) if pause) == 5


def test_wikipedias_refusal_is_quoted_with_the_setting_that_mends_it(plots, server):
    server.routes["/w/api.php"] = Reply("Please set a user-agent and respect our policy", 403)
    said = problem(plots)
    assert "Please set a user-agent" in said
    assert "RECSYS_CONTACT" in said


def test_what_the_first_release_stored_is_read_and_not_fetched_again(plots, server):
    """Its files are written here byte by byte, so that a change to the store cannot hide."""

    def keep(kind, film, content):
        head = {"url": "old", "fetched_at": "2026-01-01T00:00:00+00:00", "found": True}
        digest = hashlib.sha256(server.url.encode()).hexdigest()[:8]
        host = server.url.removeprefix("http://").replace(":", "_")
        folder = plots.home / "_fetched" / "v1" / f"{host}-{digest}" / kind
        folder.mkdir(parents=True, exist_ok=True)
        stored = f"{json.dumps(head)}\n{json.dumps(content)}".encode()
        (folder / f"{film}.page.gz").write_bytes(gzip.compress(stored))

    keep("wikidata", tt(1), [{"imdb": {"value": tt(1)}, "subject": {"value": "old tide"}}])
    for film in FILMS[1:]:
        keep("wikipedia", film, {"subjects": ["kept"], "extract": "== Plot ==\nIt was kept."})
    assert item(plots, 1)["keywords"] == ["old tide"]
    assert item(plots, 2)["synopsis"] == "It was kept."
    assert server.requests == []
