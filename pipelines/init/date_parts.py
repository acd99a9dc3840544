"""A time that is spread over several columns: year, month and day, or a date and a clock."""

from pipelines.init import names, queries
from pipelines.init.column import ColumnProfile
from pipelines.init.survey import Survey
from recsys.settings import quoted

_YEARS, _MONTHS, DAYS = range(1990, 2100), range(1, 13), range(1, 32)
_MONTH_NAME = r"(?i)^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*$"
_CLOCK = r"(?i)^([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)? ?([ap]m)?$"


def find_years(survey: Survey) -> list[ColumnProfile]:
    """Return the columns of years, other than an item's or a user's."""
    return [
        column for column in survey.undecided if _is_in(column, _YEARS) and not survey.owner(column)
    ]


def ask_for_one_date(survey: Survey) -> bool:
    """Stop init if a year has a month beside it. Return whether one has."""
    for year in find_years(survey):
        # Of two columns that could be the month, it is the one with the smaller numbers.
        others = sorted(survey.undecided, key=lambda column: max(column.numbers, default=0))
        months = [
            column
            for column in others
            if _is_in(column, _MONTHS) or column.share(_MONTH_NAME) > 0.9
        ]
        month = _part(survey, year, "month", months)
        days = [column for column in others if column is not month and _is_in(column, DAYS)]
        day = _part(survey, year, "day", days)
        if month and (day or names.Words("month").mark(month.name)):
            parts = [column.name for column in (year, month, day) if column]
            survey.doubt(
                f"{quoted(parts)} seem to be the parts of a date. Pass --time '' to do without "
                f"it. {queries.date_parts_advice(survey.sample, parts)}",
                *parts,
            )
            return True
    return False


def _part(
    survey: Survey, year: ColumnProfile, word: str, fitting: list[ColumnProfile]
) -> ColumnProfile | None:
    """Take the column that is named for the part, or else one within two places of the year."""
    place = list(survey.columns).index
    named = [column for column in fitting if names.Words(word).end(column.name)]
    near = [
        column
        for column in fitting
        if abs(place(column.name) - place(year.name)) <= 2
        and not (names.RATING.fits(column.name) or names.QUANTITY.fits(column.name))
    ]
    return next(iter(named or near), None)


def _is_in(column: ColumnProfile, span: range) -> bool:
    return column.is_whole and min(column.numbers) in span and max(column.numbers) in span


def ask_about_clocks(survey: Survey) -> None:
    """Without its time of day, a day's rows are tied, but none is out of order."""
    date = survey.columns[survey.section.keys["time"]]
    for column in survey.undecided:
        if column.share(_CLOCK) < 0.9 or column.is_constant or survey.owner(column) == "item":
            continue
        found = f"it has times such as {column.present[0].text}."
        if date.share(r"[1-9]\d?:|:\d?[1-9]") > 0.5:
            survey.ask(column, f"{found} Are they an amount played? A query can make seconds.")
        else:
            question = f'{found} Are they the time of day of "{date.name}"? A query can join them.'
            survey.ask(column, question, queries.with_clock(survey.sample, date.name, column.name))
