"""Steps that copy the sources' rows into the database."""

from pipelines.sources.base import Source
from pipelines.steps.sql import GLOSSARY
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step

# Every raw table has these columns, whichever of them its source leaves out.
_INTERACTIONS = "user_id varchar, item_id varchar, rating double, time timestamp, selected boolean"
_ITEMS = "item_id varchar, _released timestamp"


def ingest_steps(study: Study) -> list[Step]:
    return [
        interactions_step("raw_interactions", "The interactions", study.interactions),
        _raw("raw_items", "The items' content", study.item_source, _ITEMS),
    ]


def interactions_step(name: str, subject: str, source: Source) -> Step:
    return _raw(name, subject, source, _INTERACTIONS)


def _raw(name: str, subject: str, source: Source | None, columns: str) -> Step:
    def make(build: Build) -> None:
        nulls = ", ".join(f"{c}: null::{kind}" for c, kind in map(str.split, columns.split(", ")))
        create = f"create table {name} as (select {nulls} limit 0)"
        if source is None:
            build.db.run(create)
            return
        with source.query(build.db) as rows:
            build.db.run(f"{create} union all by name ({rows})")

    return Step(
        name=name,
        layer="sources",
        description=f"{subject} as read. One row per input row.",
        definition=source.model_dump_json(indent=2) if source else "{}",
        make=make,
        inputs=tuple(source.inputs()) if source else (),
        columns=GLOSSARY,
        published=False,
    )
