"""Steps that copy the sources' rows into the database."""

from pipelines.sources.base import Source
from pipelines.steps.sql import GLOSSARY
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step


def ingest_steps(study: Study) -> list[Step]:
    return [
        _raw(
            "raw_interactions",
            "The interactions as read. One row per input row.",
            study.interactions,
        ),
        _raw("raw_items", "The items' content as read. One row per input row.", study.item_source),
    ]


def _raw(name: str, description: str, source: Source | None) -> Step:
    def make(build: Build) -> None:
        if source is None:
            build.db.run(f"create table {name} (item_id varchar)")
            return
        with source.query(build.db) as rows:
            build.db.run(f"create table {name} as {rows}")

    return Step(
        name=name,
        layer="sources",
        description=description,
        definition=source.model_dump_json(indent=2) if source else "{}",
        make=make,
        inputs=tuple(source.inputs()) if source else (),
        columns=GLOSSARY,
        published=False,
    )
