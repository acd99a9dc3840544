"""Item content from a file of interactions, where each item has many rows."""

from pipelines.warehouse.database import Database

_ENOUGH_REPEATS = 30


def votes(rows: str, user: str, item: str, value: str, time: str = "null::timestamp") -> str:
    """Return a SELECT of how many users' rows give each item each value, and since when."""
    return (
        "select item_id, value, count(distinct coalesce(user_id, '')) as votes, min(time) as since "
        f"from (select {user} as user_id, {item} as item_id, {value} as value, {time} as time "
        f"from {rows}) where item_id is not null and len(value) > 0 group by all"
    )


def usual_values(votes: str) -> str:
    """Return a SELECT of each item's earliest value, or with no times its commonest.

    So no later row changes what a fold knows of an item, and nor does the rows' order.
    """
    order = "(since, if(since is null, -votes, 0), -len(value), value)"
    return f"select item_id, arg_min(value, {order}) as value from ({votes}) group by item_id"


def agreement(db: Database, votes: str) -> float | None:
    """Return how far an item's users share its value: 1 always, 0 or less as by chance.

    A description scores about 1. A review or a tag scores about 0, and as content it would tell a
    model who chose the item. None means that too few items have several users to say.
    """
    agreeing, repeats, items, chance = db.rows(
        f"with votes as materialized ({votes}), "
        "items as (select max(votes) as usual, sum(votes) as total from votes group by item_id), "
        "spread as (select sum(votes) as total from votes group by value) "
        "select sum(usual - 1), sum(total - 1), count(*), "
        "(select max(total) / sum(total) from spread) from items"
    )[0]
    if not items or chance == 1:  # one value, or none, tells nothing about anyone
        return 1
    if repeats < min(_ENOUGH_REPEATS, items / 2):
        return None
    return (agreeing / repeats - chance) / (1 - chance)
