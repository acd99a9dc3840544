"""How figures and names are written in sentences, wherever a template writes them."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pipelines.warehouse.database import Database

if TYPE_CHECKING:
    from jinja2 import Environment


class DisplayNames:
    """What readers see in place of a recommender's name: "bestsellers", and no brackets."""

    def __init__(self, db: Database) -> None:
        self._algorithms = dict(db.rows("select recommender, algorithm from lineup"))

    def __call__(self, name: str) -> str:
        return display_name(name, self._algorithms)


def display_name(name: str, algorithms: Mapping[str, str]) -> str:
    """`algorithms` has each recommender's, by its name."""
    popular = [other for other, algorithm in algorithms.items() if algorithm == "popular"]
    plain = "bestsellers" if popular == [name] else name.strip("()")
    return name if plain in algorithms else plain


@cache
def environment(folder: Path | None = None) -> "Environment":
    """Return the templates in a folder. Those in HTML escape what they are given."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    templates = Environment(
        loader=FileSystemLoader(folder or ()),
        autoescape=select_autoescape(default_for_string=False),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = figure, whole, counted, percent, day, sentence
    templates.filters |= {function.__name__: function for function in filters}
    return templates


def figure(value: float) -> str:
    return f"{value:.4f}"


def whole(value: float) -> str:
    return f"{round(value):,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return f"{share:,.0%}" if share >= 0.095 or share == 0 else f"{share:.1%}"


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def sentence(text: str) -> str:
    """Join a template's lines."""
    return " ".join(text.split())
