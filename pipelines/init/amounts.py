"""Quantities and prices: which rows are returns, and what a row was worth."""

from pipelines.init import names
from pipelines.init.column import ColumnProfile, rough_percent
from pipelines.init.draft import LEFT_OUT
from pipelines.init.events import is_named_for_dislike
from pipelines.init.survey import Survey

_MOST_RETURNS = 0.5
_MOST_ZEROS = 0.1
_LEAST_FILL = 0.9  # an order's total is often on its first line only


def find_quantity(survey: Survey) -> ColumnProfile | None:
    columns = {column.name: column for column in survey.undecided if column.numbers}
    found = names.QUANTITY.candidates(columns) or [
        name for name, column in columns.items() if _counts_with_returns(column)
    ]
    return columns[found[0]] if len(found) == 1 else None


def _counts_with_returns(column: ColumnProfile) -> bool:
    """Return whether it is mostly small counts, with some large ones and a few below 0."""
    numbers = column.numbers
    return (
        column.is_whole
        and max(numbers, key=numbers.__getitem__) == 1
        and max(numbers) > 2
        and 0 < column.negative_share < 0.1
    )


def drop_returns(survey: Survey, quantity: ColumnProfile) -> None:
    """Many rows with none of the item are no returns, but may be views."""
    negative = quantity.negative_share
    none = quantity.numbers.get(0, 0) / quantity.size
    found = f"{rough_percent(negative + none)} of rows have 0 or less"
    if negative + none > 0 and negative < _MOST_RETURNS and none < _MOST_ZEROS:
        why = f"{found}, and are taken to be returns"
        survey.keep_only(
            quantity, f"{quantity.sql_or('1')} > 0", why, returns=f"{quantity.sql} < 0"
        )
    elif negative or none:
        survey.ask(quantity, f"{found}. Are they returns or views? To drop them, use --where.")
    elif quantity.unread:
        found = f'it has "{quantity.unread[0][:40]}"'
        survey.ask(quantity, f"{found}. Are such rows returns? Then drop them with --where.")


def are_sales(quantity: ColumnProfile | None) -> bool:
    """Return whether nearly every row has a quantity, as the lines of orders do."""
    if quantity is None:
        return False
    return quantity.fill >= _LEAST_FILL and quantity.numbers.get(0, 0) < _MOST_ZEROS * quantity.size


def choose_value(survey: Survey, quantity: ColumnProfile | None) -> None:
    """Only a name tells a line's total from a unit's price. A price alone is not money spent."""
    section = survey.section
    money = {
        column.name: column
        for column in survey.undecided
        if column.numbers and not column.unread and column.fill >= _LEAST_FILL
        if not is_named_for_dislike(column)
    }
    prices, totals = names.PRICE.candidates(money), names.LINE_TOTAL.candidates(money)
    factors: list[ColumnProfile] = []
    if len(prices) == 1 and quantity and not quantity.unread:
        factors = [quantity, money[prices[0]]]
    elif len(totals) == 1:
        factors = [money[totals[0]]]
    elif len(prices) == 1 and "target" in section.keys:
        factors = [money[prices[0]]]
    for column in factors or [money[name] for name in prices]:
        if column is not quantity:
            _drop_refunds(survey, column)
    if "value" not in survey.upload.given:
        if factors:
            section.set("value", " * ".join(column.sql for column in factors))
            for column in factors:
                section.record(column.name, "value", "what a row was worth")
        else:
            for name in (*prices, *totals):
                survey.ask(money[name], f"was this spent? Then set value = '{money[name].sql}'.")
    if quantity and quantity.name not in section.fates:
        section.record(quantity.name, LEFT_OUT, "a quantity, with no returns in it")


def _drop_refunds(survey: Survey, money: ColumnProfile) -> None:
    """A ledger may write what was spent below 0, so only the rarer sign is taken for refunds."""
    negative = money.negative_share
    found = f"{rough_percent(negative)} of rows are below 0"
    if 0 < negative < _MOST_RETURNS * money.marked_share:
        why = f"{found}, and are taken to be refunds"
        survey.keep_only(money, f"{money.sql_or('0')} >= 0", why, returns=f"{money.sql} < 0")
    elif negative:
        survey.ask(money, f"{found}. Does one sign mark refunds? Then drop them with --where.")
