"""Reads an IMDb title page.

Pages since 2018 describe the film in JSON-LD. The Next.js layout adds __NEXT_DATA__, whose plot and
genres are not cut short. Older pages have only microdata in their markup.
"""

import json
from html import unescape
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.filter import SoupStrainer

from pipelines.sources.content import Values, tidy


def parse_title_page(body: bytes) -> Values | None:
    scripts = _only(SoupStrainer("script"), body)
    linked = _from_json_ld(_json(scripts.find("script", type="application/ld+json")))
    fuller = _from_next_data(_json(scripts.find("script", id="__NEXT_DATA__")))
    values = {**linked, **{name: value for name, value in fuller.items() if value}}
    if not values["title"]:
        values = {**_from_microdata(_only(SoupStrainer(itemprop=True), body))}
    return values if values["title"] else None


def _only(wanted: SoupStrainer, body: bytes) -> BeautifulSoup:
    """Building a tree of just these elements is several times faster."""
    return BeautifulSoup(body, "lxml", from_encoding="utf-8", parse_only=wanted)


def _json(script: Tag | None) -> Any:
    try:
        return json.loads(script.text, strict=False) if script else None
    except (ValueError, RecursionError):
        return None


def _each(node: Any, *path: str) -> list[Any]:
    """Return all that lies along a path of keys, where any step may be an object or a list."""
    if isinstance(node, list):
        return [found for child in node for found in _each(child, *path)]
    if not path:
        return [] if node is None else [node]
    return _each(node.get(path[0]), *path[1:]) if isinstance(node, dict) else []


def _texts(node: Any, *path: str) -> list[str]:
    found = (tidy(unescape(text)) for text in _each(node, *path) if isinstance(text, str))
    return list(dict.fromkeys(filter(None, found)))


def _first(texts: list[str]) -> str | None:
    return texts[0] if texts else None


def _from_json_ld(film: Any) -> Values:
    def people(role: str) -> list[str]:
        persons = [credit for credit in _each(film, role) if "Person" in _each(credit, "@type")]
        return _texts(persons, "name")

    return {
        "title": _first(_texts(film, "name")),
        "synopsis": _first(_texts(film, "description")),
        "keywords": _texts([joined.split(",") for joined in _texts(film, "keywords")]),
        "genres": _texts(film, "genre"),
        "stars": people("actor"),
        "writers": people("creator"),
        "directors": people("director"),
        "review": _first(_texts(film, "review", "reviewBody")),
        "release": _first(_texts(film, "datePublished")),
    }


def _from_next_data(data: Any) -> Values:
    film = _each(data, "props", "pageProps", "aboveTheFoldData")
    date = [
        number for part in ("year", "month", "day") for number in _each(film, "releaseDate", part)
    ]
    return {
        "synopsis": _first(_texts(film, "plot", "plotText", "plainText")),
        "genres": _texts(film, "genres", "genres", "text"),
        "release": "-".join(str(part).zfill(2) for part in date),
    }


def _from_microdata(page: BeautifulSoup) -> Values:
    def texts(selector: str) -> list[str]:
        return _texts([tag.get("content") or tag.get_text(" ") for tag in page.select(selector)])

    def people(role: str) -> list[str]:
        return texts(f"[itemprop={role}][itemtype$=Person] [itemprop=name]")

    for unwanted in page.select("#titleYear, .summary_text a[href*=plotsummary]"):
        unwanted.decompose()
    has_plot = not page.select(".summary_text a[href*=update]")  # or else it asks for one
    return {
        "title": _first(texts("h1[itemprop=name]")),
        "synopsis": _first(texts(".summary_text")) if has_plot else None,
        "keywords": texts("span[itemprop=keywords]"),
        "genres": texts("div[itemprop=genre] a") or texts("span[itemprop=genre]"),
        "stars": people("actors"),
        "writers": people("creator"),
        "directors": people("director"),
        "review": _first(texts("[itemprop=reviewBody]")),
        "release": _first(texts("meta[itemprop=datePublished]:not([itemprop=review] *)")),
    }
