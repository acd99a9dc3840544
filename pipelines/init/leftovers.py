"""The columns of the interactions that no key took. Each gets a reason, or a question."""

import shlex
from typing import NamedTuple

from pipelines.init import names
from pipelines.init.column import ColumnProfile, rough_percent
from pipelines.init.draft import LEFT_OUT
from pipelines.init.events import holds_kinds, is_named_for_dislike
from pipelines.init.ratings import leans_high
from pipelines.init.survey import Survey
from pipelines.init.times import holds_times, may_be_serial_dates


class _Question(NamedTuple):
    found: str
    """Words that can follow "it has"."""
    advice: str
    """Empty if no key could use the column."""
    is_urgent: bool


def account_for_the_rest(survey: Survey, *, knows_liking: bool, knows_kinds: bool) -> None:
    """Where nothing yet says which rows are liked, a column that may say so stops init."""
    urgent = []
    for column in survey.undecided:
        is_mark = _may_mark_an_outcome(survey, column)
        if not is_mark and (reason := _why_irrelevant(survey, column)):
            survey.section.record(column.name, LEFT_OUT, reason)
            continue
        found, advice, is_urgent = _question(survey, column, is_mark, knows_liking, knows_kinds)
        if advice:
            survey.ask(column, f"it has {found}. {advice}")
        else:
            survey.section.record(column.name, LEFT_OUT, "numbers that no key needs")
        if is_urgent:
            urgent.append(f'  "{column.name}" has {found}. {advice}')
    if urgent:
        opening = "Is every row something that its user liked?"
        survey.doubt("\n".join([opening, *urgent, "If every row is, pass --rating ''."]))
    for name in survey.sample.rows.names:
        if name not in survey.section.fates:
            why = "long text or a list" if name in survey.sample.filled else "empty"
            survey.section.record(name, LEFT_OUT, why)


def _question(
    survey: Survey, column: ColumnProfile, is_mark: bool, knows_liking: bool, knows_kinds: bool
) -> _Question:
    is_urgent = not (knows_liking or knows_kinds)
    if _is_scale(column) and not (is_mark and is_named_for_dislike(column)):
        return _Question(column.summary, _advice_on_scale(column), is_urgent=not knows_liking)
    if is_mark and holds_times(column):
        found = f"dates in {rough_percent(column.marked_share)} of rows"
        return _Question(found, _advice_on_dates(survey, column), is_urgent)
    if holds_kinds(column):
        advice = f"If only some show liking, list them in --where: {column.sql} in (...)."
        if is_mark:
            advice += f" {_advice_on_mark(column)}"
        return _Question(column.summary, advice, is_urgent)
    if is_mark:
        found = f"a value in {rough_percent(column.marked_share)} of rows"
        advice = _advice_on_mark(column)
        if column.numbers:
            advice += f" {_advice_on_numbers(survey, knows_liking=knows_liking)}".rstrip()
        is_a_note = not (column.numbers or is_named_for_dislike(column))  # or a coupon
        return _Question(found, advice, is_urgent and not is_a_note)
    if 0 < column.negative_share < 0.5:
        advice = (
            f"Are the {rough_percent(column.negative_share)} below 0 refunds? Then pass --where "
            f"with coalesce({column.sql}, 0) >= 0."
        )
        return _Question(column.summary, advice, is_urgent)
    if "time" not in survey.section.keys and may_be_serial_dates(column):
        advice = "Are these a spreadsheet's dates? Then pass it with --time."
    else:
        advice = _advice_on_numbers(survey, knows_liking=knows_liking)
    return _Question(column.summary, advice, is_urgent=False)


def _may_mark_an_outcome(survey: Survey, column: ColumnProfile) -> bool:
    is_an_id = names.ITEM.fits(column.name) or names.USER.fits(column.name)
    if survey.sample.is_object(column.name) or (is_an_id and not is_named_for_dislike(column)):
        return False
    return survey.marks_some_rows(column)


def _why_irrelevant(survey: Survey, column: ColumnProfile) -> str | None:
    if not column.present:
        return "empty"
    if survey.sample.is_object(column.name):
        return "an object, whose fields are columns of their own"
    if column.is_constant:
        return "the same in every row"
    if owner := survey.owner(column):
        return f"fixed for each {owner}"
    if not (column.numbers or holds_kinds(column)):
        return "text or codes that differ from row to row"
    if _is_ordered(survey) and column.is_whole and not column.has_few_values:
        if survey.user.is_fixed_by(column, survey.item):
            return "the number of an order or a session"
        if names.ID.mark(column.name) or column.distinct == column.size:
            return "an id"
    return None


def _is_scale(column: ColumnProfile) -> bool:
    """Return whether its numbers could be stars, marks, thumbs, clicks or a share watched."""
    if not column.numbers or (column.is_whole and column.distinct == column.size):
        return False
    low, top = min(column.numbers), max(column.numbers)
    return (low >= -10 and top <= 10) or (low >= 0 and top <= 100 and leans_high(column))


def _advice_on_scale(column: ColumnProfile) -> str:
    if column.is_flag:
        return _advice_on_mark(column)
    if column.is_count:
        flags = ["--weight", column.sql]
        if column.marked_share < 1:
            flags += ["--where", f"{column.sql} > 0"]
        return f"If it counts clicks or plays, pass {shlex.join(flags)}."
    advice = f"If it is a score, and more is better, pass --rating {shlex.quote(column.name)}."
    if len(column.numbers) == 2:
        return f"{advice} To keep the rows of one value, use --where."
    return f"{advice} If it is an amount, use --weight." if min(column.numbers) >= 0 else advice


def _advice_on_mark(column: ColumnProfile) -> str:
    mark = "a yes" if column.is_flag else "a value"
    return (
        f"If {mark} shows liking, as a click does, pass --where with "
        f"{column.condition(marked=True)}; if the opposite, as a return does, with "
        f"{column.condition(marked=False)}."
    )


def _advice_on_dates(survey: Survey, column: ColumnProfile) -> str:
    if "time" not in survey.section.keys:
        return f"{_advice_on_mark(column)} If it says when a row happened, pass it with --time."
    return (
        f"{_advice_on_mark(column)} If these dates are long after the row's own, such a filter "
        "lets the future change what a fold trains on."
    )


def _advice_on_numbers(survey: Survey, *, knows_liking: bool) -> str:
    uses = [] if knows_liking else ["a score (--rating)", "an amount played (--weight)"]
    if "value" not in survey.section.keys:
        uses.append("money spent (--value)")
    if not _is_ordered(survey):
        uses.append("a number that rises with time (--order)")
    return f"Is it {', or '.join(uses)}?" if uses else ""


def _is_ordered(survey: Survey) -> bool:
    return "time" in survey.section.keys or "order" in survey.section.keys
