"""Which column says how much a user liked an item."""

import shlex

from pipelines.init import names, queries
from pipelines.init.column import ColumnProfile
from pipelines.init.survey import Survey
from recsys.settings import quoted

_LEANS_HIGH = 0.6  # how far up its scale the mean is: people mostly rate what they like
_WORDED = r"(?i)^\d\d?([.,]\d)?[ _-]?(stars?\b|[★⭐]|(/|\D+ )(5|10)\b)"  # 2 stars, 4/5, 4 von 5


def choose_rating(survey: Survey) -> None:
    if "rating" in survey.upload.given:
        if column := survey.named("rating"):
            survey.use("rating", column)
        return
    possible = [
        column
        for column in survey.undecided
        if column.numbers and not names.NOT_THE_EVENTS.mark(column.name)
    ]
    named = _by_name(survey, possible)
    if len(named) > 1:
        survey.doubt(
            f"Which column says how much a user liked an item? Pass --rating with one of "
            f"{quoted(named)}, or --rating '' for none.",
            *named,
        )
    elif named:
        survey.use("rating", survey.columns[named[0]])
    else:
        _choose_by_values(survey, possible)


def _by_name(survey: Survey, columns: list[ColumnProfile]) -> list[str]:
    """Return the best-named ratings, or else the best-named columns of yes and no."""
    ratings = [
        column.name
        for column in columns
        if names.RATING.fits(column.name) and not _is_average(survey, column)
    ]
    flags = [column.name for column in columns if set(column.numbers) in ({0, 1}, {-1, 1})]
    return names.RATING.candidates(ratings) or names.APPROVAL.candidates(flags)


def _choose_by_values(survey: Survey, columns: list[ColumnProfile]) -> None:
    stars = [column for column in columns if _looks_like_stars(survey, column)]
    if len(stars) == 1:
        survey.use("rating", stars[0], "its values look like ratings; if not, pass --rating ''")
        return
    for column in survey.undecided:
        if _is_worded_rating(survey, column):
            survey.doubt(
                f'"{column.name}" seems to be a rating, but "{column.present[0].text}" is not a '
                "number. Pass --rating '' to do without it. "
                f"{queries.number_advice(survey.sample, column.name)}\n"
                f"  --rating {shlex.quote(column.name)}",
                column.name,
            )
            return


def _is_worded_rating(survey: Survey, column: ColumnProfile) -> bool:
    if column.numbers or column.years or not column.has_few_values:
        return False
    is_named = names.RATING.fits(column.name) and column.share(r"\d") > 0.5
    is_worded = column.share(_WORDED) > 0.9 and column.distinct > 2
    return (is_named or is_worded) and not survey.owner(column)


def _is_average(survey: Survey, column: ColumnProfile) -> bool:
    """A shop may repeat the product's own 4.3 stars in each of its rows."""
    return not _is_in_half_steps(column) and survey.owner(column) == "item"


def _looks_like_stars(survey: Survey, column: ColumnProfile) -> bool:
    """Return whether it runs to 5 or 10 in whole or half steps, and leans high as codes do not."""
    numbers = column.numbers
    is_scale = max(numbers) in (5, 10) and min(numbers) >= 0 and len(numbers) >= 4
    return (
        is_scale
        and _is_in_half_steps(column)
        and (leans_high(column) or _has_rating_events(survey))
        and not (names.ID.mark(column.name) or names.QUANTITY.fits(column.name))
        and not survey.owner(column)
    )


def _is_in_half_steps(column: ColumnProfile) -> bool:
    return all((2 * number).is_integer() for number in column.numbers)


def _has_rating_events(survey: Survey) -> bool:
    """Return whether most rows are called ratings, as by an EVENT_TYPE beside an EVENT_VALUE."""
    return any(column.share("(?i)^rat(e|ed|ing)$") > 0.5 for column in survey.undecided)


def leans_high(column: ColumnProfile) -> bool:
    numbers = column.numbers
    mean = sum(number * rows for number, rows in numbers.items()) / sum(numbers.values())
    return mean - min(numbers) >= _LEANS_HIGH * (max(numbers) - min(numbers))
