"""The [live] and [experiment] tables: what goes before real users."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from pipelines.sources.files import Name, Sql
from pipelines.study.lineup import Member
from pipelines.study.options import TimeZone
from pipelines.study.protocol import Protocol
from pipelines.words import display_name
from recsys.settings import Settings, require_known

Design: TypeAlias = Literal["split", "interleave"]


class Live(Settings):
    recommender: Name | None = None
    """By default, the verdict's choice at each refresh."""
    k: Annotated[int, Field(ge=1, le=10**6)] = 10
    similar: Name | None = None
    """The recommender behind `similar_items`."""


class Experiment(Settings):
    a: Name
    b: Name
    design: Design = "split"
    where: Sql | None = None
    timezone: TimeZone = "UTC"
    """That of the interactions' times, if they are local and do not say so."""


def servable(name: str, key: str, lineup: Sequence[Member], protocol: Protocol) -> Member:
    """Return the recommender that a key names, as the study file or as the report does."""
    members = {member.name: member for member in lineup}
    algorithms = {member.name: member.entry.algorithm for member in lineup}
    name = {display_name(own, algorithms): own for own in members}.get(name, name)
    try:
        require_known("recommender", name, members)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from error
    member = members[name]
    parts = [member, *(members[part] for part in member.recommender.members)]
    if not all(part.recommender.can_refit for part in parts):
        raise ValueError(
            f"{key}: {name} is made from imported lists, which cannot be refitted; use the system "
            "that made them, or name another recommender"
        )
    is_learnt = any(part.entry.space or part.recommender.is_learnt for part in parts)
    if is_learnt and not protocol.has_sales:
        raise ValueError(
            f"{key}: under {protocol.split}, {name} is tuned for cold items alone, which would "
            "not suit the whole catalogue; go live from a study with another split"
        )
    if member.recommender.only_repeats and not protocol.tests_repeats:
        raise ValueError(
            f"{key}: {name} lists only what a user has had before, which this study keeps off "
            "the lists; set protocol.repeats = true"
        )
    return member
