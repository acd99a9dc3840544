"""Reads the [users] table."""

from pipelines.sources.users import UsersFile
from pipelines.steps.sql import GLOSSARY
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step


def users_step(source: UsersFile | None) -> Step:
    def make(build: Build) -> None:
        build.db.run(
            "create table raw_users (user_id varchar, segment_by varchar, segment varchar)"
        )
        if source is None:
            return
        if not source.is_repeatable:
            build.note_unrepeatable()
        with source.query(build.db) as rows:
            build.db.run(f"insert into raw_users by name {rows}")

    return Step(
        name="raw_users",
        layer="sources",
        description="The users' segments as read. One row per input row and column.",
        definition=source.model_dump_json(indent=2) if source else "{}",
        make=make,
        inputs=tuple(source.inputs()) if source else (),
        columns=GLOSSARY,
        published=False,
        usable="user_id is not null" if source else None,
    )
