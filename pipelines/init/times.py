"""Which column says when a row happened, or in what order."""

from datetime import UTC, datetime

from pipelines.init import date_parts, names, queries
from pipelines.init.checks import findings
from pipelines.init.column import ColumnProfile, literals
from pipelines.init.draft import LEFT_OUT
from pipelines.init.events import is_named_for_dislike
from pipelines.init.survey import Survey
from recsys.errors import Problem
from recsys.settings import quoted

_FIRST_YEAR = 1990
_LEAST_STAMP = 10_000_000  # 20240131 and Unix times; a spreadsheet's serial needs a telling name
_LOOKS_DATED = r"\b(19|20)\d\d\b.*\d:\d\d|\d:\d\d.*\b(19|20)\d\d\b|^\d\d?\.? [^\d,]{3,15} 20\d\d"
_LONGEST_DATE = 80
_MOST_STRAY_DAYS = 20


def choose_time(survey: Survey) -> None:
    dates = [column for column in survey.undecided if holds_times(column)]
    if "time" not in survey.upload.given:
        _choose_among(survey, dates)
    elif column := survey.named("time"):
        survey.use("time", column)
    if column := survey.named("order"):
        survey.use("order", column)
    for column in dates:
        if column.name in survey.section.fates or survey.owner(column) == "item":
            continue
        if survey.marks_some_rows(column):
            continue  # it is asked about with the other outcomes
        if "time" in survey.section.keys or "time" in survey.upload.given:
            survey.section.record(column.name, LEFT_OUT, "other dates")
        else:
            survey.ask(column, "is this when the row happened? Then pass it with --time.")
    if not {"time", "order"} & {*survey.section.keys, *survey.upload.given}:
        _choose_order(survey)
    if "time" in survey.section.keys:
        date_parts.ask_about_clocks(survey)


def _is_named(column: ColumnProfile) -> bool:
    return names.TIME.fits(column.name) and not names.NOT_THE_EVENTS.mark(column.name)


def holds_times(column: ColumnProfile) -> bool:
    """Many a number can be read as a time, so it must also fall in the years of shops and logs."""
    if not column.numbers or _is_named(column):
        return bool(column.years)
    is_stamp = max(column.numbers) >= _LEAST_STAMP
    return is_stamp and not names.ID.mark(column.name) and _are_recent(column.years)


def may_be_serial_dates(column: ColumnProfile) -> bool:
    """A spreadsheet writes 2025 as 45658, which could as well be an order's number."""
    return min(column.numbers) > 10_000 and _are_recent(column.years)


def _are_recent(years: list[int]) -> bool:
    next_year = datetime.now(UTC).year + 1
    return sum(_FIRST_YEAR <= year <= next_year for year in years) > 0.9 * len(years)


def _choose_among(survey: Survey, dates: list[ColumnProfile]) -> None:
    """A date that is fixed for each user or item, as a birthday is, needs a name that says when."""
    possible = [
        column
        for column in dates
        if _is_named(column) or not (names.NOT_THE_EVENTS.mark(column.name) or survey.owner(column))
        if not _dates_an_outcome(survey, column)
    ]
    fullest = max((column.filled for column in possible), default=0)
    full = {column.name: column for column in possible if column.filled >= fullest / 2}
    best = names.TIME.candidates(full) or list(full)
    if len(best) == 1:
        column = full[best[0]]
        survey.use("time", column, "" if _is_named(column) else "its values are dates")
    elif best:
        survey.doubt(
            f"Which column says when a row happened? Pass --time with one of {quoted(best)}, "
            "or --time '' for none."
        )
    elif not date_parts.ask_for_one_date(survey):
        _ask_about_unread_dates(survey)


def _dates_an_outcome(survey: Survey, column: ColumnProfile) -> bool:
    """As the time, a date of return would leave only the returns, since rows with none drop out."""
    is_suspect = is_named_for_dislike(column) or not (_is_named(column) or column.fill > 0.5)
    return is_suspect and survey.marks_some_rows(column)


def _ask_about_unread_dates(survey: Survey) -> None:
    for column in survey.undecided:
        if column.numbers or column.years or column.share(f"^.{{{_LONGEST_DATE}}}") > 0.5:
            continue
        if column.share(r"\d" if _is_named(column) else _LOOKS_DATED) > 0.5:
            survey.doubt(
                f'"{column.name}" seems to say when a row happened, but "{column.present[0].text}" '
                "cannot be read as a date. Pass --time '' to do without it. "
                + queries.date_advice(survey.sample, column.name),
                column.name,
            )


def _choose_order(survey: Survey) -> None:
    """With no dates, take numbers that are named as a time, or that count each user's rows."""
    for column in survey.undecided:
        if not column.numbers or names.RATING.fits(column.name):
            continue
        if _is_named(column) and not (column.has_few_values or _may_start_again(survey, column)):
            survey.use("order", column, "its numbers are not dates, but can order a user's rows")
            return
        if column.is_whole and min(column.numbers) in (0, 1) and _counts_rows(survey, column):
            survey.use("order", column, "it numbers each user's rows, so the highest is the latest")
            return


def _may_start_again(survey: Survey, column: ColumnProfile) -> bool:
    """Return whether it could be the day of a month or of a year, or the hour of a day."""
    is_short = max(column.numbers) <= max(date_parts.DAYS)
    return is_short or any(not year.is_constant for year in date_parts.find_years(survey))


def _counts_rows(survey: Survey, column: ColumnProfile) -> bool:
    rows = column.rows
    step = f"try_cast({rows.text(column.name)} as double)"
    share = rows.db.value(
        "select avg(counts::int) from (select count(distinct step) = count(*) "
        "and max(step) - min(step) = count(*) - 1 and min(step) <= 1 as counts "
        f"from (select {rows.text(survey.user.name)} as user_id, {step} as step from {rows.sql}) "
        "group by user_id having count(*) > 2)"
    )
    return (share or 0) > 0.95


def drop_stray_dates(survey: Survey) -> None:
    """Drop them from `raw_interactions` too. A filter on their very days spares all later rows."""
    for found in findings(survey.db, "no_stray_dates"):
        time = survey.columns[survey.section.keys["time"]]
        if not survey.may_filter(time) or len(found["stray_days"]) > _MOST_STRAY_DAYS:
            raise Problem(f"{survey.sample.origin}: {found['problem']}. Pass it with --where")
        days = literals(found["stray_days"])
        more = " and more" if found["stray_rows"] > len(found["examples"]) else ""
        why = (
            "a date long after all the others is taken to be a mistake: "
            f"{', '.join(found['examples'])}{more}"
        )
        survey.keep_only(time, f"{time.sql}::date not in ({days})", why)
        survey.db.run(f"delete from raw_interactions where time is null or time::date in ({days})")
