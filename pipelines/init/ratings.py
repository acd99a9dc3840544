"""The rating from which a row counts as liked."""

from pipelines.init.draft import Section
from pipelines.warehouse.database import Database

_THRESHOLDS = {1: 1, 5: 4, 10: 7}  # by the top of the scale
_MOST_UNRATED = 0.2


def draft_threshold(db: Database, section: Section) -> None:
    """Go by all the rows that a run would use, which are in `usable_rows`."""
    low, highest, unrated = db.rows(
        "select min(rating), max(rating, 2), avg((coalesce(rating, 0) <= 0)::int) from usable_rows"
    )[0]
    top, *rest = highest or [None]
    span = f"Ratings run from {low or 0:g} to {top or 0:g}"
    if rest and rest[0] in (5, 10) and top > 2 * rest[0]:
        span = f"But for one of {top:g}, perhaps a total, ratings run from {low:g} to {rest[0]:g}"
        top = rest[0]
    if top not in _THRESHOLDS or low == top:
        section.reasons["rating"] = f"{span}. Every row counts as liked, unless you set min_rating."
    elif top > 1 and unrated > _MOST_UNRATED:
        section.reasons["rating"] = (
            f"{span}, but {unrated:.0%} of rows have none above 0. So every row counts as liked, "
            "unless you set min_rating."
        )
    else:
        reason = f"{span}. This and above counts as liked."
        section.set_after("rating", "min_rating", _THRESHOLDS[top], reason)
