"""From what rating a row counts as liked."""

import math

from pipelines.init import names
from pipelines.init.column import rough_percent
from pipelines.init.survey import Survey

_TOPS = (*range(1, 11), 20, 100)
_LIKED_FROM = 0.7  # of the top, rounded up: 4 of 5, and 7 of 10
_MOST_UNRATED = 0.2


def choose_threshold(survey: Survey) -> None:
    """Go by all the rows that a run would use, which are in `usable_rows`."""
    section, column = survey.section, survey.columns[survey.section.keys["rating"]]
    counts: dict[float | None, int] = dict(
        survey.db.rows("select round(rating, 2), count(*) from usable_rows group by all")
    )
    ratings = sorted(rating for rating in counts if rating is not None)
    if len(ratings) > 2 and ratings[-2] in (5, 10) and ratings[-1] > 2 * ratings[-2]:
        stray = ratings.pop()
        survey.ask(
            column,
            f"{stray:g} is off its scale, and counts as liked. Is it a total or a code for no "
            "rating? Then drop it with --where.",
        )
    if not ratings or (len(ratings) == 1 and None not in counts):
        section.reasons["rating"] = "It does not vary, so every row counts as liked."
        return
    low, top = ratings[0], ratings[-1]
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
            f"{rough_percent(unrated)} of rows have no rating above 0, and count as liked, as does "
            f"a rating of {least:g} or more. To count ratings alone, pass --min-rating {least:g}"
        )
        condition = f"(coalesce({column.sql}, 0) <= 0 or {column.sql} >= {least:g})"
        survey.keep_only(column, condition, why)
    else:
        section.set("min_rating", least, f"{span}. This and above counts as liked.")


def _least_liked(ratings: list[float]) -> float | None:
    """Return None if these rising ratings are on no known scale."""
    if not 0 <= ratings[-1] <= _TOPS[-1]:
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
