"""The [recommenders] table: which recommenders are compared."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pipelines.recommenders.base import Recommender
from pipelines.study.entry import Entry
from pipelines.study.protocol import Protocol
from recsys.contract import Family
from recsys.settings import quoted, require_known

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_DEFAULT_KEYS: dict[str, dict[str, Any]] = {
    "cf": {"algorithm": "user-knn"},
    "ease": {"max_side": 6000},  # its cost grows with the cube of this
}
_COLD_KEYS = {"lookalike": {"route": "behaviour-first"}}  # the other reaches no new item


@dataclass(frozen=True)
class Member:
    """One recommender of the study: an entry, or an entry on a single attribute."""

    name: str
    entry: Entry
    recommender: Recommender
    variant_of: str | None = None

    @classmethod
    def added(cls, name: str, **keys: Any) -> Self:
        """Return one that the study did not ask for. No name of the user's has brackets."""
        entry = Entry.model_validate(keys)
        return cls(f"({name})", entry, entry.recommender)

    @property
    def family(self) -> Family:
        return self.recommender.family

    @property
    def is_tuned(self) -> bool:
        return bool(self.entry.space) and not self.variant_of

    def answers(self, repeats: bool) -> bool:
        """Return whether it competes on the question with repeats, or on that without."""
        return not self.variant_of and (repeats or not self.recommender.only_repeats)


def default_lineup(
    split: type[Protocol], *, has_content: bool, has_time: bool, has_order: bool
) -> dict[str, dict[str, Any]]:
    """Return the table of a study that names no recommenders: all that its data can feed."""
    fed = {
        "cf": True,  # the paper's three stay, even where they can list nothing
        "sup": has_content,
        "upa": has_content,
        "rp3beta": split.has_sales,
        "ease": split.has_sales,
        "sequence": split.has_sales and (has_time or has_order),
        "content-ease": has_content,
        "lookalike": has_content,
    }
    keys = _DEFAULT_KEYS if split.has_sales else _DEFAULT_KEYS | _COLD_KEYS
    lineup = split.baselines(has_time=has_time)
    for name, is_fed in fed.items():
        if is_fed:
            lineup[name] = {"algorithm": name, **keys.get(name, {}), "tune": True}
    members = [name for name in lineup if name != "random"]
    return lineup | {"hybrid": {"algorithm": "hybrid", "of": members}}


def expand(entries: Mapping[str, Entry], attributes: tuple[str, ...]) -> list[Member]:
    """Return each entry, followed by its ablation variants."""
    members = [found for name in entries for found in _members(name, entries[name], attributes)]
    names = [member.name for member in members]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"recommenders: ablate also makes {quoted(repeated)}; choose another name")
    single = [name for name, entry in entries.items() if not entry.recommender.members]
    for member in members:
        for name in member.recommender.members:
            if name in names and name not in single:
                raise ValueError(
                    f'recommenders.{member.name}: "{name}" is a hybrid or an ablation variant; '
                    "a member must be a recommender with a line of its own"
                )
            require_known(f"member of recommenders.{member.name},", name, single)
    return members


def missing_baselines(
    members: Sequence[Member], baselines: Mapping[str, dict[str, Any]]
) -> list[Member]:
    """Return the yardsticks that the study does not have already."""
    present = {member.entry.algorithm for member in members}
    return [
        Member.added("bestsellers" if name == "popular" else name, **keys)
        for name, keys in baselines.items()
        if name not in present
    ]


def ablation_variants(members: Sequence[Member]) -> Iterator[Member]:
    for member in members:
        if (
            member.family == "content"
            and len(member.recommender.attributes or ()) > 1
            and not member.entry.ablate
        ):
            yield from _variants(member, "({} on {})")


def _members(name: str, entry: Entry, attributes: tuple[str, ...]) -> Iterator[Member]:
    if not _NAME.fullmatch(name):
        raise ValueError(
            f'recommenders: "{name}" cannot be a name; use a letter, then letters, digits, - and _'
        )
    try:
        whole = Member(name, entry, entry.recommender.among(attributes))
    except ValueError as error:
        raise ValueError(f"recommenders.{name}: {error}") from error
    yield whole
    if entry.ablate:
        yield from _variants(whole, "{}_{}")


def _variants(whole: Member, naming: str) -> Iterator[Member]:
    for attribute in whole.recommender.attributes or ():
        alone = whole.recommender.changed({"attributes": (attribute,)})
        yield Member(naming.format(whole.name, attribute), whole.entry, alone, whole.name)
