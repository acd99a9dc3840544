"""Ids that stand for nobody, such as the one that all guests share."""

import re

from pipelines.init.column import ColumnProfile, Value, rough_percent
from pipelines.init.survey import Survey
from pipelines.warehouse.database import literal

_NOBODY = (
    *("na", "n/a", "#n/a", "nan", "null", "none", "<na>"),
    *("guest", "anonymous", "(not set)"),
)
_CROWD = 4  # an id with this many times the rows of the next is hardly one person


def drop_nobody(survey: Survey) -> None:
    """An id that all guests share would make one great user."""
    for column in (survey.user, survey.item):
        for value in column.values[:3]:
            if value.text.lower() in _NOBODY:
                _drop(survey, column, value)
    user = survey.user
    people = [value for value in user.values if value.text.lower() not in _NOBODY]
    if len(people) < 3 or people[0].rows < _CROWD * people[1].rows:
        return
    crowd = people[0]
    is_unlike_the_rest = not re.search("[1-9]", crowd.text) and re.search(r"\d", people[1].text)
    if crowd.text in ("0", "-1") or is_unlike_the_rest:
        _drop(survey, user, crowd)
    elif survey.may_filter(user):
        survey.ask(
            user,
            f"one id has {crowd.rows:,} rows, and the next {people[1].rows:,}. Do guests share "
            f"it? Then add {user.sql} != {literal(crowd.text)} to where.",
        )


def _drop(survey: Survey, column: ColumnProfile, nobody: Value) -> None:
    share = rough_percent(nobody.rows / column.size)
    why = f'"{nobody.text}", in {share} of rows, is taken to mean that there is no id'
    survey.keep_only(column, f"{column.sql} != {literal(nobody.text)}", why)
