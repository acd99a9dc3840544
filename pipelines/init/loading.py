"""The interactions as a run would read them, in the relations that init's later steps query.

All but `pairs` have the names of a run's own relations, so that its checks can be run on them.
"""

from pipelines.sources.files import InteractionsFile
from pipelines.warehouse.database import Database


def load_events(db: Database, source: InteractionsFile) -> None:
    """Make `raw_interactions`, and `usable_rows`: those that have both ids and meet `where`."""
    columns = ["*"]
    if not source.has_order:
        columns.append("null::double as ordinal")
    if not source.target:
        columns.append("true as target")
    with source.query(db) as rows:
        db.run(
            f"create or replace table raw_interactions as select {', '.join(columns)} from ({rows})"
        )
    db.run(
        "create or replace view protocol as select 'time' as ordered_by; "
        "create or replace view usable_rows as from raw_interactions "
        "where selected and user_id is not null and item_id is not null"
    )


def load_pairs(db: Database, source: InteractionsFile) -> None:
    """Make `pairs`, which has each user and item once, and `interactions`, the liked ones.

    A pair's `day` is its first. `place` sorts a user's pairs, where anything does.
    """
    liked = (
        "true" if source.min_rating is None else f"coalesce(rating >= {source.min_rating}, false)"
    )
    known = "time" if source.has_time else "ordinal"
    step = "time::date" if source.has_time else "ordinal"
    db.run(
        f"""
        create table pairs as
        select
            user_id,
            item_id,
            bool_or({liked}) as liked,
            bool_or({liked} and target) as is_target,
            min(time)::date as day,
            min({step}) < max({step}) as is_repeated,
            min({{time: time, ordinal: ordinal}}) filter ({known} is not null) as place
        from usable_rows group by all
        """
    )
    db.run("create view interactions as select user_id, item_id from pairs where liked")
