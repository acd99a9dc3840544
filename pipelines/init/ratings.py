"""Which column says how much a user liked an item, and from what rating a row counts as liked."""

import math
import shlex
from functools import partial

from pipelines.init import names, queries
from pipelines.init.column import ColumnProfile, percent
from pipelines.init.survey import Survey
from recsys.settings import quoted

_TOPS = (*range(1, 11), 20, 100)
_LIKED_FROM = 0.7  # of the top, rounded up: 4 of 5, and 7 of 10
_LEANS_HIGH = 0.6  # how far up its scale the mean is: people mostly rate what they like
_MOST_UNRATED = 0.2
_WORDED = r"(?i)^\d\d?([.,]\d)?[ _-]?(stars?\b|[★⭐]|(/|\D+ )(5|10)\b)"  # 2 stars, 4/5, 4 von 5


def choose_rating(survey: Survey) -> None:
    if "rating" in survey.upload.given:
        if column := survey.named("rating"):
            survey.use("rating", column)
        return
    possible = {
        column.name: column
        for column in survey.undecided
        if column.numbers and not names.NOT_THE_EVENTS.mark(column.name)
    }
    named = [name for name in possible if names.RATING.fits(name)]
    flags = [name for name, column in possible.items() if set(column.numbers) in ({0, 1}, {-1, 1})]
    best = names.RATING.candidates(
        name for name in named if not _is_average(survey, possible[name])
    ) or names.APPROVAL.candidates(flags)
    if len(best) > 1:
        survey.doubts.append(
            f"Which column says how much a user liked an item? Pass --rating with one of "
            f"{quoted(best)}, or --rating '' for none."
        )
        for name in best:
            survey.ask(possible[name], "")
    elif best:
        survey.use("rating", possible[best[0]])
    else:
        stars = [column for column in possible.values() if _looks_like_stars(survey, column)]
        if len(stars) == 1:
            survey.use("rating", stars[0], "its values look like ratings; if not, pass --rating ''")
        elif worded := next(filter(partial(_is_worded_rating, survey), survey.undecided), None):
            survey.doubts.append(
                f'"{worded.name}" seems to be a rating, but "{worded.given[0].text}" is not a '
                "number. Pass --rating '' to do without it. "
                f"{queries.number_advice(survey.sample, worded.name)}\n"
                f"  --rating {shlex.quote(worded.name)}"
            )
            survey.ask(worded, "")


def _is_worded_rating(survey: Survey, column: ColumnProfile) -> bool:
    if column.numbers or column.years or not column.has_few_values:
        return False
    is_named = names.RATING.fits(column.name) and column.share(r"\d") > 0.5
    is_worded = column.share(_WORDED) > 0.9 and column.distinct > 2
    return (is_named or is_worded) and not survey.owner(column)


def _is_average(survey: Survey, column: ColumnProfile) -> bool:
    """A shop may repeat the product's own 4.3 stars in each of its rows."""
    return any(2 * number % 1 for number in column.numbers) and survey.owner(column) == "item"


def _looks_like_stars(survey: Survey, column: ColumnProfile) -> bool:
    """Return whether it runs to 5 or 10 in whole or half steps, and leans high as codes do not."""
    numbers = column.numbers
    is_scale = max(numbers) in (5, 10) and min(numbers) >= 0 and len(numbers) >= 4
    return (
        is_scale
        and not any(2 * number % 1 for number in numbers)
        and (leans_high(column) or _has_rating_events(survey))
        and not (names.ID.mark(column.name) or names.QUANTITY.fits(column.name))
        and not survey.owner(column)
    )


def _has_rating_events(survey: Survey) -> bool:
    """Return whether most rows are called ratings, as by an EVENT_TYPE beside an EVENT_VALUE."""
    return any(column.share("(?i)^rat(e|ed|ing)$") > 0.5 for column in survey.undecided)


def leans_high(column: ColumnProfile) -> bool:
    numbers = column.numbers
    mean = sum(number * rows for number, rows in numbers.items()) / sum(numbers.values())
    return mean - min(numbers) >= _LEANS_HIGH * (max(numbers) - min(numbers))


def choose_threshold(survey: Survey) -> None:
    """Go by all the rows that a run would use, which are in `usable_rows`."""
    section, column = survey.section, survey.columns[survey.section.keys["rating"]]
    counts: dict[float | None, int] = dict(
        column.rows.db.rows("select round(rating, 2), count(*) from usable_rows group by all")
    )
    ratings = sorted(rating for rating in counts if rating is not None)
    if len(ratings) > 2 and ratings[-2] in (5, 10) and ratings[-1] > 2 * ratings[-2]:
        stray = ratings.pop()
        survey.ask(
            column,
            f"{stray:g} is off its scale, and counts as liked. Is it a total or a code for no "
            "rating? Then drop it with --where.",
        )
    if len(ratings) < 2 and None not in counts:
        section.reasons["rating"] = "It does not vary, so every row counts as liked."
        return
    low, top = min(ratings, default=0), max(ratings, default=0)
    span = f"Ratings run from {low:g} to {top:g}"
    if column.is_count and not names.RATING.fits(column.name):
        section.set("min_rating", 1, f"{span}, and look like counts. Any counts as liked.")
        return
    least = _least_liked(ratings)
    if least is None:
        survey.ask(column, f"{span}. Every row counts as liked. Should min_rating be set?")
        return
    unrated = _unrated(counts, ratings) / sum(counts.values())
    if unrated > _MOST_UNRATED and top > 1 and low >= -1 and survey.may_filter(column):
        section.reasons["rating"] = f"{span}."
        why = (
            f"{percent(unrated)} of rows have no rating above 0, and count as liked, as does a "
            f"rating of {least:g} or more. To count ratings alone, pass --min-rating {least:g}"
        )
        condition = f"(coalesce({column.sql}, 0) <= 0 or {column.sql} >= {least:g})"
        survey.keep_only(column, condition, why)
    else:
        section.set("min_rating", least, f"{span}. This and above counts as liked.")


def _least_liked(ratings: list[float]) -> float | None:
    """Return None if these rising ratings are on no known scale."""
    if not ratings or ratings[-1] > _TOPS[-1] or ratings[-1] < 0:
        return None
    low, top = ratings[0], ratings[-1]
    is_whole = all(rating.is_integer() for rating in ratings)
    if low < 0 and low <= -top / 2:  # dislikes are negative, and 0 is neutral
        return 1 if is_whole else 0.01
    if top <= 1 and not is_whole:
        return 0.5
    return math.ceil(round(_LIKED_FROM * next(scale for scale in _TOPS if scale >= top), 1))


def _unrated(counts: dict[float | None, int], ratings: list[float]) -> int:
    """Count the blanks, and any 0 or -1 that is far too common to be the scale's lowest step."""
    lowest_step = next((counts[rating] for rating in ratings if rating > 0), 0)
    marks = sum(counts.get(mark, 0) for mark in (0, -1)) if ratings[-1] >= 5 else 0
    is_two_steps = len(ratings) == 2 and lowest_step > 0.01 * marks
    return counts.get(None, 0) + (marks if marks > 5 * lowest_step and not is_two_steps else 0)
