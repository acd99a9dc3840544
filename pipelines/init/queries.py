"""Queries that mend what init meets, written out for the user's own files."""

import re

from pipelines.init import names
from pipelines.init.sample import Sample
from pipelines.sources.queries.parsed import without_last_semicolon
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import identifier, literal


def join_advice(sample: Sample, other: Sample | None) -> str:
    """For a file that has users or items but not both, as orders and their lines do."""
    if other and (join := _join(sample, other) or _join(other, sample)):
        return f"If the two files are orders and their lines, join them. {_passing(sample, join)}"
    example = "from 'lines.csv' join 'orders.csv' using (order_id)"
    if _is_on_server(sample):
        example = "select * from lines join orders using (order_id)"
    return (
        "If users are in one table and items in another, as with orders and their lines, join "
        f'them with a query such as --query "{example}".'
    )


def _join(lines: Sample, orders: Sample) -> str | None:
    """Join on an id that is unique among the orders, and has the same name or is just `id`."""
    if not (lines.upload.path and orders.upload.path):
        return None
    for key in orders.singles:
        text = orders.rows.text(key)
        if not orders.select(f"count(distinct {text}) = count(*)")[0][0]:
            continue
        stem = loosely(orders.upload.path.stem).removesuffix("s")
        spellings = (f"{stem}id", "orderid") if loosely(key) == "id" else (loosely(key),)
        for name in lines.singles:
            if loosely(name) in spellings and not names.ITEM.fits(name):
                taken = {loosely(column) for column in (key, *lines.rows.names)}
                rest = [f"o.{_name(own)}" for own in orders.singles if loosely(own) not in taken]
                return (
                    f"select {', '.join(['l.*', *rest])} from {_rows(lines)} l "
                    f"join {_rows(orders)} o on l.{_name(name)} = o.{_name(key)}"
                )
    return None


def unnest_advice(sample: Sample, column: str) -> str:
    each = f"unnest(regexp_extract_all({_name(column)}, '[\\w.-]+'))"
    return f"A query can give each a row. {_replacing(sample, column, each)}"


def date_advice(sample: Sample, column: str) -> str:
    read = f"strptime({_name(column)}, 'FORMAT')"
    return (
        "A query can read it, with its own format, such as %d.%m.%Y %H:%M, for FORMAT. "
        + _replacing(sample, column, read)
    )


def date_parts_advice(sample: Sample, parts: list[str]) -> str:
    """The parts run from the year down."""
    columns = ", ".join(map(_name, parts))
    if _is_on_server(sample):
        return f"Make one date of them in {sample.upload.flag('query')}."
    date = f"concat_ws('-', {columns}) as event_date"
    return _passing(sample, f"select * exclude ({columns}), {date} from {_rows(sample)}")


def with_clock(sample: Sample, date: str, clock: str) -> str | None:
    if _is_on_server(sample):
        return None
    time = f"concat_ws(' ', {_name(date)}::date, {_name(clock)}) as {_name(date)}"
    return f"select * exclude ({_name(clock)}) replace ({time}) from {_rows(sample)}"


def number_advice(sample: Sample, column: str) -> str:
    return _replacing(sample, column, f"regexp_extract({_name(column)}, '[0-9]+([.,][0-9]+)?')")


def without_pairs(sample: Sample, pair: list[str], returns: str, time: str | None) -> str | None:
    """Return a query that leaves out a pair's rows, up to the last that meets `returns`."""
    if _is_on_server(sample):
        return None
    user, item = map(_name, pair)
    among = f"filter ({returns} and {user} is not null) over (partition by {user}, {item})"
    kept = f"coalesce({time} > max({time}) {among}, true)" if time else f"count(*) {among} = 0"
    return f"from {_rows(sample)} qualify {kept}"


def zeros_advice(sample: Sample, column: str) -> str:
    return _replacing(sample, column, f"regexp_replace({_name(column)}::text, '^0+(.)', '\\1')")


def filling_variants(sample: Sample, product: str, columns: list[str]) -> str:
    """Return a query that gives each row the values of its product's one row that has them."""
    filled = ", ".join(
        f"max({_name(column)}) over (partition by {_name(product)}) as {_name(column)}"
        for column in columns
    )
    return f"select * replace ({filled}) from {_rows(sample)}"


def _replacing(sample: Sample, column: str, expression: str) -> str:
    if _is_on_server(sample):
        return f'Change "{column}" in {sample.upload.flag("query")}.'
    query = f"select * replace ({expression} as {_name(column)}) from {_rows(sample)}"
    return _passing(sample, query)


def _is_on_server(sample: Sample) -> bool:
    """A server's SQL is not DuckDB's, so no query is written for it."""
    return bool(sample.upload.given.get("database"))


def _passing(sample: Sample, query: str) -> str:
    """The query is in double quotes, in which these are the characters that a shell acts on."""
    escaped = re.sub(r'["$`]|\\(?=["$`\\]|$)', r"\\\g<0>", query).replace("!", "\"'!'\"")
    earlier = "the file" if sample.upload.path else "your query"
    return f'In place of {earlier}, pass:\n  {sample.upload.flag("query")} "{escaped}"'


def _rows(sample: Sample) -> str:
    source = sample.upload.source
    if "path" in source:
        return literal(source["path"])
    query = without_last_semicolon(source["query"])
    return f"({query}\n)" if "--" in query else f"({query})"  # a comment would hide the bracket


def _name(column: str) -> str:
    """Leave out the quotes where no keyword could be meant, to spare the shell's backslashes."""
    is_plain = re.fullmatch(r"[A-Za-z]+(_[A-Za-z\d]+)*_id", column)
    return column if is_plain else identifier(column)
