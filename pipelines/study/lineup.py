"""The [recommenders] table: which recommenders are compared."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import SerializeAsAny, model_validator

from recsys.algorithms import ALGORITHMS
from recsys.contract import Algorithm, ContentAlgorithm
from recsys.settings import Settings, quoted, require_known

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


class Entry(Settings):
    """One recommender as the file gives it. Keys other than these are the algorithm's own."""

    algorithm: str
    ablate: bool = False
    model: SerializeAsAny[Algorithm]

    @model_validator(mode="before")
    @classmethod
    def _make_model(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "algorithm" not in given:
            raise ValueError(f"needs an algorithm, one of {quoted(ALGORITHMS)}")
        require_known("algorithm", given["algorithm"], ALGORITHMS)
        kind = ALGORITHMS[given["algorithm"]]
        own = ["algorithm", "ablate"] if issubclass(kind, ContentAlgorithm) else ["algorithm"]
        for key in given:
            require_known("key", key, [*own, *kind.model_fields])
        model = kind.model_validate({key: given[key] for key in given if key not in own})
        return {key: given[key] for key in given if key in own} | {"model": model}


@dataclass(frozen=True)
class Member:
    """One recommender of the study: an entry, or an entry on a single attribute."""

    name: str
    algorithm: str
    model: Algorithm
    variant_of: str | None = None

    @property
    def attributes(self) -> tuple[str, ...] | None:
        return self.model.attributes if isinstance(self.model, ContentAlgorithm) else None


def default_entries(*, has_content: bool) -> dict[str, Entry]:
    lineup = default_lineup(has_content=has_content)
    return {name: Entry.model_validate(entry) for name, entry in lineup.items()}


def expand(entries: Mapping[str, Entry], attributes: tuple[str, ...]) -> list[Member]:
    """Return each entry, followed by its ablation variants."""
    members = [found for name in entries for found in _members(name, entries[name], attributes)]
    names = [member.name for member in members]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"recommenders: ablate also makes {quoted(repeated)}; choose another name")
    return members


def _members(name: str, entry: Entry, available: tuple[str, ...]) -> Iterator[Member]:
    if not _NAME.fullmatch(name):
        raise ValueError(
            f'recommenders: "{name}" cannot be a name; use a letter, then letters, digits, - and _'
        )
    if not isinstance(entry.model, ContentAlgorithm):
        yield Member(name, entry.algorithm, entry.model)
        return
    if not available:
        raise ValueError(f"recommenders.{name}: {entry.algorithm} needs content; add [items]")
    attributes = entry.model.attributes or available
    for attribute in attributes:
        require_known(f"attribute of recommenders.{name},", attribute, available)
    yield Member(name, entry.algorithm, entry.model.model_copy(update={"attributes": attributes}))
    for attribute in attributes if entry.ablate else ():
        model = entry.model.model_copy(update={"attributes": (attribute,)})
        yield Member(f"{name}_{attribute}", entry.algorithm, model, variant_of=name)


def default_lineup(
    *, has_content: bool, users: int = 0, items: int = 0
) -> dict[str, dict[str, Any]]:
    """Return the [recommenders] table of a study that names none."""
    content = {"sup": "sup", "upa": "upa"} if has_content else {}
    algorithms = {"popular": "popular", "cf": "user-knn", **content}
    return {name: {"algorithm": kind} for name, kind in algorithms.items()}
