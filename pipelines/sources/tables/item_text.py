"""Item content from a file of interactions, where each item has many rows."""

from pipelines.warehouse.database import Database

_ENOUGH_REPEATS = 30


def votes(rows: str, user: str, item: str, value: str) -> str:
    """Return a SELECT of how many users' rows give each item each value."""
    return (
        f"select item_id, value, count(distinct coalesce(user_id, '')) as votes from (select "
        f"{user} as user_id, {item} as item_id, {value} as value from {rows}) "
        "where item_id is not null and len(value) > 0 group by all"
    )


def usual_values(votes: str) -> str:
    """Return a SELECT of each item's commonest value. No order of the rows changes it."""
    return (
        "select item_id, arg_max(value, (votes, len(value), value)) as value "
        f"from ({votes}) group by item_id"
    )


def agreement(db: Database, votes: str) -> float | None:
    """Return how far an item's users share its value: 1 always, 0 or less as by chance.

    A description scores about 1. A review or a tag scores about 0, and as content it would tell a
    model who chose the item. None means that too few items have several users to say.
    """
    agreeing, repeats, chance = db.rows(
        f"with votes as materialized ({votes}), "
        "items as (select max(votes) as usual, sum(votes) as total from votes group by item_id), "
        "spread as (select sum(votes) as total from votes group by value) "
        "select sum(usual - 1), sum(total - 1), (select max(total) / sum(total) from spread) "
        "from items"
    )[0]
    if (repeats or 0) < _ENOUGH_REPEATS or chance == 1:
        return None
    return (agreeing / repeats - chance) / (1 - chance)
