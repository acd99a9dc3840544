"""The report's part on going live: the experiment, its size, and "more like this"."""

from typing import Any

from pipelines.report.decision import TEMPLATES
from pipelines.report.grid import Table
from pipelines.warehouse.database import Database
from pipelines.words import Names, environment, sentence

TABLES = {
    "experiment_sizes": Table(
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
    "more_like_this": Table(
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
    named, sizes = Names(db), db.records("from experiment_sizes where gain = 0.1")
    newest_first = "from experiments order by experiment desc"
    figures = {
        "named": named,
        "now": db.records("from experiment")[0] if db.has("experiment") else None,
        "experiments": db.records(newest_first) if db.has("experiments") else [],
        "served": list(map(named, _behind(db, "live_lists"))),
        "similar": list(map(named, _behind(db, "similar_items"))),
        "sizes": {row["design"]: row for row in sizes},
        "ranking": db.records("from more_like_this order by place"),
        "has_time": db.value("select count(time) > 0 from events"),
        "fewest_users": db.value("from evidence"),
    }
    return environment(TEMPLATES).get_template("live.jinja").make_module(figures)


def _behind(db: Database, lists: str) -> list[str]:
    """Return the recommenders that made some lists, if the study publishes them."""
    query = f"select distinct recommender from {lists} where recommender is not null order by 1"
    return db.values(query) if db.has(lists) else []


def experiment_status(db: Database) -> list[str]:
    """Return the running experiment in a few sentences, for the terminal and the UI."""
    if not db.has("experiment"):
        return []
    said = words(db)
    return [sentence(part(said.running)) for part in (said.outcome, said.estimate, said.setting)]
