"""The report's part on going live: the experiment, its size, and "more like this"."""

from decimal import Decimal
from typing import Any

from pipelines.report.table_query import TableQuery
from pipelines.report.templating import template
from pipelines.warehouse.database import Database
from pipelines.words import DisplayNames, sentence

TABLES = {
    "experiment_sizes": TableQuery(
        "What an experiment needs",
        """
        An experiment of this size finds the gain four times in five. It takes either that many
        weeks with today's {{ users_now | whole }} users, or that many users, idle ones included,
        for {{ over_weeks | counted("week") }}. Both come from a replay of this data's last weeks.
        """,
        """
        select if(design = 'split', 'Split', 'Interleaved') as "Design",
            format('{:.0f}% more {}', 100 * gain, if(design = 'split', 'in all', 'from the lists'))
                as "To find",
            coalesce(weeks::varchar, format('over {}', most_weeks)) as "Weeks needed",
            users as "Users needed"
        from experiment_sizes
        where gain >= 0.05
        order by design desc, gain
        """,
        facts="select users_now, over_weeks from experiment_sizes",
    ),
    "more_like_this": TableQuery(
        "The next item, from the last one alone",
        """
        Of {{ test_users | counted("test user") }}. * Clearly below the best: by over three standard
        errors. Combinations, and models that score only whole users, cannot take part.
        """,
        """
        select recommender as "Recommender",
            round(hit_users)::integer as "In the top {k}, of 1,000", behind_best as marked
        from more_like_this
        order by place
        """,
        facts="select test_users from more_like_this",
    ),
}


def words(db: Database) -> Any:
    """Return the macros of live.jinja, with the figures that they write about."""
    named, published = DisplayNames(db), db.values("show tables")

    def if_published(relation: str, query: str) -> list[dict[str, Any]]:
        return db.records(f"from {relation} {query}") if relation in published else []

    def makers(lists: str) -> list[str]:
        rows = if_published(lists, "select distinct recommender order by 1")
        return [named(row["recommender"]) for row in rows if row["recommender"]]

    looks = if_published("experiments", "order by experiment desc")
    running = looks.pop(0) if "experiment" in published else None
    sizes = db.records("from experiment_sizes where gain = 0.1")
    facts = {
        "named": named,
        "amount": _amount,
        "now": running,
        "past": looks,
        "served": makers("live_lists"),
        "similar": makers("similar_items"),
        "sizes": {row["design"]: row for row in sizes},
        "ranking": db.records("from more_like_this order by place"),
        "has_time": db.value("select count(time) > 0 from events"),
        "fewest_users": db.value("from evidence"),
    }
    return template("live.jinja").make_module(facts)


def _amount(look: dict[str, Any], column: str) -> str:
    """Write a look's figure with the decimals that give its interval's width two digits."""
    width = 1 if look["low"] is None else look["high"] - look["low"]
    decimals = max(0, 1 - Decimal(width).adjusted())  # 0.07 is 7e-2, so it gets three
    return f"{look[column]:z,.{decimals}f}"


def experiment_status(db: Database) -> list[str]:
    """Return the running experiment in a few sentences, for the terminal and the UI."""
    if not db.has("experiment"):
        return []
    said = words(db)
    return [sentence(part(said.running)) for part in (said.outcome, said.estimate, said.setting)]
