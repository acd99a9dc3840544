"""The [protocol] table: the most lifelike split that tests enough users."""

from typing import NamedTuple

from pipelines.init.draft import Section
from pipelines.warehouse.database import Database

_WINDOWS = 3
_WINDOW_DAYS = (1, 7, 14, 30, 90, 180, 365)
_HIDDEN = (10, 5, 3, 2)
_MOST = 0.5
_NEARLY_ALL = 0.8
_FEW_USERS = 200
_MANY_USERS = 1000
_FEWEST_USERS, _LEAST_SHARE = 100, 0.1
_MANY_REPEATS = 0.02


class _Windows(NamedTuple):
    days: int
    folds: int
    tested: int


def draft_protocol(db: Database) -> Section:
    db.run(
        "create table histories as select user_id, count(*) as items, min(day) as first_day, "
        "count(*) filter (is_target) as targets, min(place) < max(place) filter (is_target) "
        "as is_ordered from pairs where liked group by all"
    )
    users, testable, ordered = db.rows(
        "select count(*), count(*) filter (items > 1 and targets > 0), "
        "count(*) filter (is_ordered) from histories"
    )[0]
    among = f"of the {users:,} users"
    if testable < users:
        among += f" ({testable:,} have enough items to test)"
    section = Section("protocol")
    options = _possible_windows(db)
    if windows := _best_windows(options, testable):
        tested = windows.tested
        _by_time(section, windows, f"about {tested:,} {among}")
    elif ordered:
        tested = ordered
        _by_last(db, section, _widest(options), f"about {tested:,} {among}")
    else:
        hidden, tested = _most_hidden(db, testable)
        _at_random(db, section, hidden, tested, among)
    if tested < _FEW_USERS:
        section.note("With so few users, only large differences will show.")
    if ordered:
        _note_repeats(db, section)
    return section


def _best_windows(options: list[_Windows], testable: int) -> _Windows | None:
    """Take three short windows if they test most users, or many. Else test all that can be."""
    for enough in (_MOST * testable, _MANY_USERS):
        for option in options:
            if option.folds == _WINDOWS and option.tested > enough:
                return option
    widest = _widest(options)
    least = min(_MANY_USERS, max(_FEWEST_USERS, _LEAST_SHARE * testable))
    return widest if widest and widest.tested >= least else None


def _widest(options: list[_Windows]) -> _Windows | None:
    return max(options, key=lambda option: option.tested, default=None)


def _by_time(section: Section, windows: _Windows, tested: str) -> None:
    reason = (
        "Train on the past and test on what came next, as a live recommender must. "
        f"That tests {tested}."
    )
    section.set("split", "time", reason)
    section.keys |= {"window_days": windows.days, "folds": windows.folds}


def _by_last(db: Database, section: Section, widest: _Windows | None, tested: str) -> None:
    reason = (
        f"Hide each user's last new item, or all that tie for last. That tests {tested}. "
        "The cost is that models see other users' futures, which can flatter them."
    )
    section.set("split", "last", reason)
    if widest:
        section.note(
            f'split = "time" with window_days = {widest.days} and folds = {widest.folds} shows no '
            f"model the future, but would test only about {widest.tested:,} users."
        )
    elif db.value("select count(day) from pairs"):
        section.note(
            'split = "time" shows no model the future, but needs users who come back in its test '
            "window, and in one before it to tune on. No length of window has them."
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


def _possible_windows(db: Database) -> list[_Windows]:
    """Count the test users of each choice that leaves half the pairs before it, shortest first.

    Every window needs users, as does the one before them, on which settings are tuned. An item
    that no one had chosen before its window cannot be recommended, so it is not counted.
    """
    rows = db.rows(
        """
        with span as (select max(day) + 1 as after, median(day) as middle from pairs),
        arrivals as (select item_id, min(day) as arrived from pairs group by all),
        windows as (
            select days, n, after - days * n::int as starts
            from span, unnest($1::int[]) as lengths (days), range(1, $2 + 2) as back (n)
        ),
        returners as (
            select distinct days, n, user_id
            from pairs
            join histories using (user_id)
            join arrivals using (item_id)
            join windows on day >= starts and day < starts + days
            where is_target and first_day < starts and arrived < starts
        )
        select days, folds, count(distinct user_id) filter (n <= folds)
        from returners, span, range(1, $2 + 1) as counts (folds)
        where n <= folds + 1 and after - days * folds::int > middle
        group by days, folds having count(distinct n) = folds + 1 order by days, folds desc
        """,
        list(_WINDOW_DAYS),
        _WINDOWS,
    )
    return [_Windows(*row) for row in rows]


def _most_hidden(db: Database, testable: int) -> tuple[int, int]:
    """More hidden items steady a user's score, but turn away those with short histories."""
    query = "select count(*) from histories where items >= 2 * $1 and targets >= $1"
    for hidden in _HIDDEN:
        if (tested := db.value(query, hidden)) >= _NEARLY_ALL * testable:
            return hidden, tested
    return 1, testable
