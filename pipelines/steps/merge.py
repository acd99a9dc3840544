"""Steps that stack the sources' tables, whose columns differ from study to study."""

import json
from collections.abc import Iterator, Mapping, Sequence

from pipelines.sources.base import RESERVED
from pipelines.sources.content import ContentSource
from pipelines.steps.sql import GLOSSARY
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database, identifier, literal
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table

_POSITION = Column("integer", "The source's place among the [[content]] entries, from 1.")
_SOURCE = Column("varchar", "The source's name.")
_ASKED = {
    "position": _POSITION,
    "source": _SOURCE,
    "attributes": Column("varchar[]", "The attributes that it is asked for."),
    "min_fill": Column("double", "The fill rate below which the run stops."),
}
_STATUS = {
    "position": _POSITION,
    "source": _SOURCE,
    "item_id": Column("varchar", GLOSSARY["item_id"]),
    "status": Column("varchar", "found, absent (the source lacks it), blocked or failed."),
    "reason": Column("varchar", "Why it is blocked or failed."),
    "origin": Column("varchar", "The address or file that the record came from."),
    "fetched_at": Column("timestamp", "When it was fetched or its file last changed, in UTC."),
    "filled": Column("varchar[]", "The attributes that it gave a value."),
}


def merge_steps(own: Sequence[str], content: Mapping[str, ContentSource]) -> list[Step]:
    """`own` names the tables that come before the [[content]] entries' tables."""
    return [_item_rows([*own, *content]), _content_sources(content), _content_status(content)]


def _item_rows(tables: Sequence[str]) -> Step:
    def make(build: Build) -> None:
        stacked = " union all by name ".join(_alike(build.db, tables))
        build.db.run(f"create table item_rows as {stacked}")

    description = "Every source's attributes, by its place in the study. One row per source's row."
    return Step(
        "item_rows",
        "sources",
        description,
        json.dumps(tables),
        make,
        deps=tuple(tables),
        published=False,
    )


def _alike(db: Database, tables: Sequence[str]) -> Iterator[str]:
    """Yield each table's SELECT. An attribute is a list in all of them if it is in any."""
    types = [db.columns(table) for table in tables]
    lists = {
        name.lower() for columns in types for name, kind in columns.items() if kind.endswith("[]")
    }

    def value(name: str, kind: str) -> str:
        column = identifier(name)
        wrap = name.lower() in lists and not kind.endswith("[]")
        return f"if({column} != '', [{column}], null) as {column}" if wrap else column

    for position, (table, columns) in enumerate(zip(tables, types, strict=True)):
        values = (value(name, kind) for name, kind in columns.items() if name not in RESERVED)
        yield f"select {', '.join([f'{position} as _position', 'item_id', *values])} from {table}"


def _content_sources(content: Mapping[str, ContentSource]) -> Step:
    rows = [
        {"position": position} | source.model_dump(include=set(_ASKED))
        for position, source in enumerate(content.values(), start=1)
    ]
    return Step(
        name="content_sources",
        layer="settings",
        description="The study's [[content]] entries. One row per entry.",
        definition=json.dumps(rows, indent=2),
        make=lambda build: create_table(build.db, "content_sources", _ASKED, rows),
        columns={name: column.meaning for name, column in _ASKED.items()},
    )


def _content_status(content: Mapping[str, ContentSource]) -> Step:
    def make(build: Build) -> None:
        create_table(build.db, "content_status", _STATUS, [])
        for position, (table, source) in enumerate(content.items(), start=1):
            filled = ", ".join(f"if({name} is null, null, '{name}')" for name in source.attributes)
            build.db.run(
                f"insert into content_status by name select {position} as position, "
                f"{literal(source.source)} as source, item_id, _status as status, "
                "_reason as reason, _origin as origin, _fetched_at as fetched_at, "
                f"[{filled}].list_filter(lambda it: it is not null) as filled from {table}"
            )

    return Step(
        name="content_status",
        layer="sources",
        description="What each [[content]] entry had. One row per entry and catalogue item.",
        definition=json.dumps([source.source for source in content.values()]),
        make=make,
        deps=tuple(content),
        columns={name: column.meaning for name, column in _STATUS.items()},
    )
