"""The [recommenders] table: which recommenders are compared."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipelines.study.entry import Entry, changed
from pipelines.study.own_models import Imported, PlugIn
from recsys.contract import ContentAlgorithm
from recsys.hybrid import Hybrid
from recsys.settings import Settings, quoted, require_known

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
EASE_LIMIT = 12_000  # users or items, whichever are fewer: about 3 GB, and 20 s a trial


@dataclass(frozen=True)
class Member:
    """One recommender of the study: an entry, or an entry on a single attribute."""

    name: str
    entry: Entry
    model: Settings
    variant_of: str | None = None

    @property
    def attributes(self) -> tuple[str, ...] | None:
        return self.model.attributes if isinstance(self.model, ContentAlgorithm) else None

    @property
    def combines(self) -> tuple[str, ...]:
        """A hybrid's members; for any other recommender, none."""
        return self.model.of if isinstance(self.model, Hybrid) else ()

    @property
    def is_learnt(self) -> bool:
        return isinstance(self.model, Hybrid) and self.model.weights is None

    @property
    def reads_content(self) -> bool:
        if isinstance(self.model, PlugIn):
            return self.entry.family != "collaborative"
        return bool(self.attributes)

    @property
    def inputs(self) -> tuple[Path, ...]:
        if isinstance(self.model, PlugIn | Imported):
            return (self.model.path,)
        folder = Path(getattr(self.model, "model", ""))
        files = folder.rglob("*") if folder.is_absolute() else ()
        return tuple(sorted(it for it in files if it.suffix in (".onnx", ".json")))


def default_lineup(
    *, has_content: bool, users: int = 0, items: int = 0
) -> dict[str, dict[str, Any]]:
    """Return the table of a study that names no recommenders, less what the data is too big for."""
    tuned = {"cf": "user-knn"}
    if has_content:
        tuned |= {"sup": "sup", "upa": "upa"}
    tuned["rp3beta"] = "rp3beta"
    if min(users, items) <= EASE_LIMIT:
        tuned["ease"] = "ease"
    lineup: dict[str, dict[str, Any]] = {"popular": {"algorithm": "popular"}}
    lineup |= {name: {"algorithm": kind, "tune": True} for name, kind in tuned.items()}
    return lineup | {"hybrid": {"algorithm": "hybrid", "of": list(lineup)}}


def default_entries(*, has_content: bool) -> dict[str, Entry]:
    lineup = default_lineup(has_content=has_content)
    return {name: Entry.model_validate(entry) for name, entry in lineup.items()}


def expand(entries: Mapping[str, Entry], attributes: tuple[str, ...]) -> list[Member]:
    """Return each entry, followed by its ablation variants."""
    members = [found for name in entries for found in _members(name, entries[name], attributes)]
    names = [member.name for member in members]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"recommenders: ablate also makes {quoted(repeated)}; choose another name")
    single = [name for name, entry in entries.items() if not isinstance(entry.model, Hybrid)]
    for member in members:
        for name in member.combines:
            if name in names and name not in single:
                raise ValueError(
                    f'recommenders.{member.name}: "{name}" is a hybrid or an ablation variant; '
                    "a member must be a recommender with a line of its own"
                )
            require_known(f"member of recommenders.{member.name},", name, single)
    return members


def with_extras(members: list[Member], *, ablation: bool) -> list[Member]:
    """Add what only the analyses use: bestsellers as a yardstick, and the ablation's variants."""
    extras = []
    if not any(member.entry.algorithm == "popular" for member in members):
        entry = Entry.model_validate({"algorithm": "popular"})
        extras.append(Member("(bestsellers)", entry, entry.model))
    for member in members if ablation else ():
        if len(member.attributes or ()) > 1 and not member.entry.ablate:
            extras += _variants(member, "({} on {})")
    return [*members, *extras]  # no name of the user's has brackets


def _members(name: str, entry: Entry, available: tuple[str, ...]) -> Iterator[Member]:
    if not _NAME.fullmatch(name):
        raise ValueError(
            f'recommenders: "{name}" cannot be a name; use a letter, then letters, digits, - and _'
        )
    model = entry.model
    if not isinstance(model, ContentAlgorithm):
        yield Member(name, entry, model)
        return
    if not available:
        raise ValueError(f"recommenders.{name}: {entry.algorithm} needs content; add [items]")
    attributes = model.attributes or available
    for attribute in attributes:
        require_known(f"attribute of recommenders.{name},", attribute, available)
    for key in ("whole_values", "weights"):
        for attribute in getattr(model, key, None) or ():
            require_known(f"attribute in recommenders.{name}.{key},", attribute, attributes)
    whole = Member(name, entry, changed(model, {"attributes": attributes}))
    yield whole
    if entry.ablate:
        yield from _variants(whole, "{}_{}")


def _variants(whole: Member, naming: str) -> Iterator[Member]:
    for attribute in whole.attributes or ():
        model = changed(whole.model, {"attributes": (attribute,)})
        yield Member(naming.format(whole.name, attribute), whole.entry, model, whole.name)
