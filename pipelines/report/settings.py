"""The settings that the report shows. It gets forwarded, so text is withheld unless listed here.

Numbers and switches are shown, except for a plug-in's, whose meaning we cannot know.
`in_full` shows text too, but still no folder of the study's files.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

WITHHELD = "(not shown)"
_COLUMN_NAMES = {
    *("user", "item", "rating", "time", "order", "id", "released", "title"),
    *("attributes", "whole_values", "segments"),
}
_RECOMMENDER_NAMES = {"of", "recommender", "similar", "a", "b"}
_CHOICES = {
    *("name", "source", "dataset", "encoding", "separator", "decimal", "date_order"),
    *("split", "cutoffs", "primary", "catalogue", "exclude", "dates", "design", "timezone"),
    *("votes", "weighting", "count", "route"),
}
_FILES = {"path", "test", "validation", "links", "model"}

NamedValues = list[tuple[str, str]]


def shown_settings(settings: Mapping[str, Any], *, in_full: bool) -> NamedValues:
    """Return each setting that has a value, by its dotted name."""
    return [
        (".".join(keys), _shown(keys[-1], value, in_full)) for keys, value in _flattened(settings)
    ]


def shown_model(
    algorithm: str, settings: Mapping[str, Any], tuned: Mapping[str, Any], *, in_full: bool
) -> tuple[str, NamedValues]:
    """Return a recommender's algorithm, and its settings after tuning."""
    if ".py:" not in algorithm:
        return algorithm, shown_settings({**settings, **tuned}, in_full=in_full)
    arguments = {**settings.get("arguments", {}), **tuned}
    withheld = [(name, WITHHELD) for name in arguments]
    return _last_part(algorithm), shown_settings(arguments, in_full=True) if in_full else withheld


def _shown(key: str, value: Any, in_full: bool) -> str:
    if isinstance(value, str) and key in _FILES:
        return _last_part(value) if in_full or Path(value).is_file() else WITHHELD
    is_harmless = (
        isinstance(value, int | float)
        or key in _COLUMN_NAMES | _RECOMMENDER_NAMES | _CHOICES
        or (key == "stop_words" and isinstance(value, str))  # a list's name, not the user's words
    )
    return _text(value) if is_harmless or in_full else WITHHELD


def _last_part(path: str) -> str:
    return PureWindowsPath(path).name  # it splits at both kinds of slash


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def _flattened(settings: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(settings, list) and all(isinstance(entry, dict) for entry in settings):
        settings = dict(enumerate(settings, start=1))
    if isinstance(settings, dict):
        for key, value in settings.items():
            yield from _flattened(value, (*keys, str(key)))
    elif settings is not None:
        yield keys, settings
