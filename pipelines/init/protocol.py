"""The [protocol] table: the most lifelike split that tests enough users."""

from pipelines.init.draft import Section
from pipelines.warehouse.database import Database
from recsys.errors import Problem

_WINDOWS = 3
_WINDOW_DAYS = (1, 7, 14, 30, 90, 180, 365)
_HIDDEN = (10, 5, 3, 2, 1)
_MOST = 0.5
_NEARLY_ALL = 0.8
_FEW_USERS = 200
_ENOUGH_USERS = 1000
_MANY_REPEATS = 0.02


def draft_protocol(db: Database) -> Section:
    db.run(
        "create table histories as select user_id, count(*) as items, min(day) as first_day, "
        "min(place) < max(place) as is_ordered from pairs where liked group by all"
    )
    users, testable, ordered = db.rows(
        "select count(*), count(*) filter (items > 1), count(*) filter (is_ordered) from histories"
    )[0]
    if not testable:
        raise Problem(
            f"none of the {users:,} users has two liked items, so none can be tested. "
            "Check --user, --item, --min-rating and --where"
        )
    among = f"of the {users:,} users"
    if testable < users:
        among += f" ({testable:,} have two items or more)"
    section = Section("protocol")
    by_window = _tested_by_window(db)
    if days := _shortest_window(by_window, testable):
        tested = by_window[days]
        _by_time(section, days, f"about {tested:,} {among}")
    elif ordered:
        tested = ordered
        _by_last(db, section, by_window, f"about {tested:,} {among}")
    else:
        hidden, tested = _most_hidden(db, testable)
        _at_random(db, section, hidden, tested, among)
    if tested < _FEW_USERS:
        section.note("With so few users, only large differences will show.")
    if ordered:
        _note_repeats(db, section)
    return section


def _shortest_window(by_window: dict[int, int], testable: int) -> int | None:
    """Prefer one that tests most users. Failing that, many will do."""
    most = [days for days, tested in by_window.items() if tested > _MOST * testable]
    many = [days for days, tested in by_window.items() if tested >= _ENOUGH_USERS]
    return min(most or many, default=None)


def _by_time(section: Section, days: int, tested: str) -> None:
    reason = (
        "Train on the past and test on what came next, as a live recommender must. "
        f"That tests {tested}."
    )
    section.set("split", "time", reason)
    section.keys |= {"window_days": days, "folds": _WINDOWS}


def _by_last(db: Database, section: Section, by_window: dict[int, int], tested: str) -> None:
    reason = (
        f"Hide each user's last new item, or all that tie for last. That tests {tested}. "
        "The cost is that models see other users' futures, which can flatter them."
    )
    section.set("split", "last", reason)
    if any(by_window.values()):
        days = max(by_window, key=by_window.__getitem__)
        section.note(
            f'split = "time" with window_days = {days} shows no model the future, but would test '
            f"only about {by_window[days]:,} users."
        )
    elif db.value("select count(day) from pairs"):
        section.note(
            'split = "time" shows no model the future, but no length of window gives it returning '
            f"users to test in each of {_WINDOWS} windows, and in one before them to tune on."
        )


def _at_random(db: Database, section: Section, hidden: int, tested: int, among: str) -> None:
    reason = f"Hide {hidden} of each user's items, at random. That tests {tested:,} {among}."
    section.set("split", "given", reason)
    folds = 10 if tested >= _FEW_USERS else 3
    section.keys |= {"hidden": hidden, "min_train": hidden, "folds": folds}
    if db.value("select count(place) from pairs"):
        section.note(
            "No user's liked items differ in date or order, so there is no last one to hide. "
            "If a column does order them, pass it with --order."
        )


def _note_repeats(db: Database, section: Section) -> None:
    share = db.value("select avg(is_repeated::int) from pairs where liked")
    if share >= _MANY_REPEATS:
        section.note(
            f"Users come back to {share:.0%} of the items that they choose. Recommenders are "
            "judged on what is new to a user; to count what they take again, set repeats = true."
        )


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
