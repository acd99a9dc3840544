"""Steps that copy the sources' rows into the database."""

from collections.abc import Callable, Iterator

from pipelines.sources.base import InteractionSource, ItemSource, Source
from pipelines.sources.content import modified
from pipelines.sources.web.fetcher import Fetcher
from pipelines.steps.content import content_steps
from pipelines.steps.sql import GLOSSARY
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import literal
from pipelines.warehouse.step import Step

# Every raw table has these columns, whichever of them its source leaves out.
_INTERACTIONS = (
    "user_id varchar, item_id varchar, rating double, time timestamp, selected boolean, "
    "ordinal double, value double, weight double, target boolean, counted boolean"
)
_ITEMS = (
    "item_id varchar, _title varchar, _released timestamp, _listable boolean, _origin varchar, "
    "_fetched_at timestamp"
)
_USERS = "user_id varchar, segment_by varchar, segment varchar"


def ingest_steps(study: Study) -> list[Step]:
    def start_fetching(build: Build) -> Fetcher:
        return Fetcher(build.home, study.network, build.watcher, study.notices())

    def fetcher(build: Build) -> Fetcher:
        return build.load(start_fetching)  # one a run, so its steps share a pace and speak once

    interactions = study.counted_interactions
    links: dict[str, ItemSource | None] = {
        content.link: study.link_source(content) for content in study.content_sources
    }
    return [
        _raw("raw_interactions", "The interactions", interactions, _INTERACTIONS, fetcher),
        _raw("raw_items", "The items' content", study.item_source, _ITEMS, fetcher),
        _raw("raw_users", "The users' segments", study.users, _USERS),
        *(
            _raw(f"raw_{kind}s", f"Each item's {kind}", source, _ITEMS, fetcher)
            for kind, source in links.items()
            if source
        ),
        *(
            _raw(f"raw_{role}", f"The {role} file", source, _INTERACTIONS)
            for role, source in study.split_sources.items()
        ),
        *content_steps(study, fetcher),
    ]


def _raw(
    name: str,
    subject: str,
    source: Source | None,
    columns: str,
    fetcher: Callable[[Build], Fetcher] | None = None,
) -> Step:
    def make(build: Build) -> None:
        nulls = ", ".join(f"{c}: null::{kind}" for c, kind in map(str.split, columns.split(", ")))
        create = f"create table {name} as (select {nulls} limit 0)"
        if source is None:
            build.db.run(create)
            return
        if not source.is_repeatable:
            build.note_unrepeatable()
        local = source.fetch(fetcher(build)) if fetcher else source
        with local.query(build.db) as rows:
            build.db.run(f"{create} union all by name ({_stamped(rows, source.address, local)})")

    return Step(
        name=name,
        layer="sources",
        description=f"{subject} as read. One row per input row.",
        definition=source.model_dump_json(indent=2) if source else "{}",
        make=make,
        inputs=tuple(source.inputs()) if source else (),
        columns=GLOSSARY,
        published=False,
        uses=tuple(_modules(source)) if source else (),
        usable=_usable(source) if source else None,
    )


def _modules(source: Source) -> Iterator[str]:
    """Yield the module of a source, and those of the sources that it wraps."""
    yield type(source).__module__
    for _, setting in source:
        if isinstance(setting, Source):
            yield from _modules(setting)


def _usable(source: Source) -> str:
    """Return SQL for whether a row has all that the study reads from it."""
    if not isinstance(source, InteractionSource):
        return f"{'item_id' if isinstance(source, ItemSource) else 'user_id'} is not null"
    needed = ["user_id", "item_id"]
    if source.has_time:
        needed.append("time")
    if source.min_rating is not None:
        needed.append("rating")
    return " and ".join(["selected is not false", *(f"{name} is not null" for name in needed)])


def _stamped(rows: str, address: str | None, local: Source) -> str:
    """Add where and when a dataset's rows came from. A download's file is dated by its arrival."""
    if address is None:
        return rows
    when = f"{literal(max(map(modified, local.inputs())))}::timestamptz::timestamp"
    return f"select *, {literal(address)} as _origin, {when} as _fetched_at from ({rows})"
