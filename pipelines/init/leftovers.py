"""The columns of the interactions that no key took. Each gets a reason, or a question."""

import shlex

from pipelines.init import names
from pipelines.init.column import Column
from pipelines.init.draft import LEFT_OUT
from pipelines.init.events import holds_kinds
from pipelines.init.ratings import leans_high
from pipelines.init.survey import Survey
from pipelines.init.times import may_be_serial_dates
from pipelines.warehouse.database import literal


def account_for_the_rest(survey: Survey, *, knows_liking: bool, knows_kinds: bool) -> None:
    """Where nothing yet says which rows are liked, a column that may say so stops init."""
    urgent = []
    for column in survey.undecided:
        if reason := _why_irrelevant(survey, column):
            survey.section.record(column.name, LEFT_OUT, reason)
            continue
        if _is_scale(column):
            advice = f"If more is better, pass --rating {shlex.quote(column.name)}."
            if len(column.numbers) == 2:
                advice += " To keep the rows of one value, use --where."
            is_urgent = not knows_liking
        elif holds_kinds(column):
            example = f"{column.sql} = {literal(column.values[0].text)}"
            advice = f"If only some show liking, pass --where with a condition such as {example}."
            is_urgent = not (knows_liking or knows_kinds)
        elif "time" not in survey.section.keys and may_be_serial_dates(column):
            advice, is_urgent = "Are these a spreadsheet's dates? Then pass it with --time.", False
        else:
            advice, is_urgent = _advice_on_numbers(survey, knows_liking=knows_liking), False
        if advice:
            survey.ask(column, f"it has {column.summary}. {advice}")
        else:
            survey.section.record(column.name, LEFT_OUT, "numbers that no key needs")
        if is_urgent:
            urgent.append(f'  "{column.name}" has {column.summary}. {advice}')
    if urgent:
        survey.doubts += [
            "Is every row something that its user liked?",
            *urgent,
            "If every row is, pass --rating ''.",
        ]
    for name in survey.sample.rows.names:
        if name not in survey.section.fates:
            why = "long text or a list" if name in survey.sample.filled else "empty"
            survey.section.record(name, LEFT_OUT, why)


def _why_irrelevant(survey: Survey, column: Column) -> str | None:
    if not column.given:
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


def _is_scale(column: Column) -> bool:
    """Return whether its numbers could be stars, marks, thumbs, clicks or a share watched."""
    if not column.numbers or (column.is_whole and column.distinct == column.size):
        return False
    low, top = min(column.numbers), max(column.numbers)
    return (low >= -10 and top <= 10) or (low >= 0 and top <= 100 and leans_high(column))


def _advice_on_numbers(survey: Survey, *, knows_liking: bool) -> str:
    uses = [] if knows_liking else ["a score (--rating)", "an amount played (--weight)"]
    if "value" not in survey.section.keys:
        uses.append("money spent (--value)")
    if not _is_ordered(survey):
        uses.append("a number that rises with time (--order)")
    return f"Is it {', or '.join(uses)}?" if uses else ""


def _is_ordered(survey: Survey) -> bool:
    return "time" in survey.section.keys or "order" in survey.section.keys
