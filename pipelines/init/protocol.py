"""The [protocol] table: the most lifelike split that tests most users."""

from pipelines.init.draft import Section
from pipelines.sources.files import InteractionsFile
from pipelines.warehouse.database import Database
from recsys.errors import Problem

_WINDOWS = 3
_WINDOW_DAYS = (1, 7, 14, 30, 90, 180, 365)
_HIDDEN = (10, 5, 3, 2, 1)
_MOST = 0.5
_NEARLY_ALL = 0.8
_FEW_USERS = 200


def load_pairs(db: Database, source: InteractionsFile) -> None:
    """Read every row, and keep each user and item once, in the table `pairs`."""
    liked = (
        "true" if source.min_rating is None else f"coalesce(rating >= {source.min_rating}, false)"
    )
    with source.query(db) as rows:
        db.run(
            f"create table pairs as select user_id, item_id, bool_or({liked}) as liked, "
            f"min(time)::date as day from ({rows}) "
            "where selected and user_id is not null and item_id is not null group by all"
        )


def draft_protocol(db: Database) -> Section:
    db.run(
        "create table histories as "
        "select user_id, count(*) as items, min(day) as first_day "
        "from pairs where liked group by all"
    )
    users, testable = db.rows("select count(*), count(*) filter (items > 1) from histories")[0]
    if not testable:
        raise Problem(
            f"none of the {users:,} users has two liked items, so none can be tested. "
            "Check --user, --item, --min-rating and --where"
        )
    section = Section("protocol")
    among = f"of the {users:,} users" + f" ({testable:,} have two items or more)" * (
        testable < users
    )
    by_window = _tested_by_window(db)
    if enough := [days for days, tested in by_window.items() if tested > _MOST * testable]:
        reason = (
            "Train on the past and test on what came next, as a live recommender must. "
            f"That tests about {by_window[enough[0]]:,} {among}."
        )
        section.set("split", "time", reason)
        section.keys |= {"window_days": enough[0], "folds": _WINDOWS}
        return section
    hidden, tested = _most_hidden(db, testable)
    reason = f"Hide {hidden} of each user's items, at random. That tests {tested:,} {among}."
    section.set("split", "given", reason)
    section.keys |= {
        "hidden": hidden,
        "min_train": hidden,
        "folds": 10 if tested >= _FEW_USERS else 3,
    }
    if any(by_window.values()):
        days = max(by_window, key=by_window.__getitem__)
        section.note(
            f'A random split lets models see the future. split = "time" with window_days = {days} '
            f"and no hidden key does not, but would test only about {by_window[days]:,} users."
        )
    if tested < _FEW_USERS:
        section.note("With so few users, only large differences will show.")
    return section


def _tested_by_window(db: Database) -> dict[int, int]:
    """Count test users for each length of window that leaves half the pairs before the first.

    Every window needs users, as does the one before them, on which settings are tuned. An item
    that no one had chosen before its window cannot be recommended, so it is not counted.
    """
    return dict(
        db.rows(
            """
            with span as (select max(day) + 1 as after, median(day) as middle from pairs),
            arrivals as (select item_id, min(day) as arrived from pairs group by all),
            windows as (
                select days, n, after - days * n::int as starts
                from span, unnest($1::int[]) as lengths (days), range(1, $2 + 2) as folds (n)
                where after - days * $2::int > middle
            )
            select days, count(distinct user_id) filter (n <= $2)
            from pairs
            join histories using (user_id)
            join arrivals using (item_id)
            join windows on day >= starts and day < starts + days
            where liked and first_day < starts and arrived < starts
            group by days having count(distinct n) = $2 + 1 order by days
            """,
            list(_WINDOW_DAYS),
            _WINDOWS,
        )
    )


def _most_hidden(db: Database, testable: int) -> tuple[int, int]:
    """More hidden items steady a user's score, but turn away those with short histories."""
    counts = (
        (n, db.value("select count(*) from histories where items >= ?", 2 * n)) for n in _HIDDEN
    )
    return next((hidden, tested) for hidden, tested in counts if tested >= _NEARLY_ALL * testable)
