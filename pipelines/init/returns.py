"""Purchases that a later row takes back. `where` sees one row at a time, so they stay liked."""

from datetime import date

from pipelines.init import queries
from pipelines.init.draft import Section
from pipelines.init.survey import Survey
from pipelines.sources.tables.expression import Filter
from pipelines.sources.tables.spellings import TIME
from pipelines.words import counted


def ask_about_returned_pairs(survey: Survey, protocol: Section) -> None:
    """Under a time split, the query heeds only those returns that every fold could know of."""
    if not survey.returns:
        return
    returns = f"({' or '.join(survey.returns.values())})"
    cutoff = _first_cutoff(survey, protocol)
    pairs, early = _count_returned(survey, returns, cutoff)
    if not pairs:
        return
    question = (
        f"For {counted(pairs, 'pair')} of user and item, a later row takes back all or part of "
        "what still counts as liked."
    )
    column = survey.section.keys.get("time")
    time = f"{survey.columns[column].sql}::timestamp" if column else None
    if cutoff:
        question += (
            f" For {early:,} that was before {cutoff}, where the first window starts. To drop "
            "the others would let the future change what a fold trains on."
        )
        returns = f"{returns} and {time} < '{cutoff}'"
    query = None
    if early:
        question += f" Should a query drop the {early:,}?"
        pair = [survey.user.name, survey.item.name]
        query = queries.without_pairs(survey.sample, pair, returns, time)
    survey.section.ask(next(iter(survey.returns)), question, query)


def _first_cutoff(survey: Survey, protocol: Section) -> date | None:
    """Return the day on which the window that tunes starts."""
    if protocol.keys["split"] != "time":
        return None
    days = protocol.keys["window_days"] * (protocol.keys["folds"] + 1)
    cutoff: date = survey.db.value(f"select max(day) + 1 - {days} from pairs")
    return cutoff


def _count_returned(survey: Survey, returns: str, cutoff: date | None) -> tuple[int, int]:
    """Count the liked pairs that end with a return, and those that do so before the cutoff."""
    rows, column = survey.sample.whole, survey.section.keys.get("time")
    is_return = Filter(rows.db, "where", returns).sql(rows)
    time = rows.reading(column, TIME).sql if column else "null::timestamp"
    pairs, early = rows.db.rows(
        f"""
        with returns as (
            select {rows.text(survey.user.name)} as user_id,
                {rows.text(survey.item.name)} as item_id, {time} as returned
            from {rows.sql} where {is_return}
        ),
        liked as (
            select user_id, item_id, max(time) as latest
            from usable_rows semi join interactions using (user_id, item_id) group by all
        )
        select count(*), count(*) filter ($1::date is null or returned < $1) from (
            select min(returned) as returned from liked join returns using (user_id, item_id)
            where latest is null or returned >= latest group by user_id, item_id
        )
        """,
        cutoff,
    )[0]
    return pairs, early
