"""Which columns hold the user and the item."""

import re

from pipelines.init import names, queries
from pipelines.init.column import ColumnProfile
from pipelines.init.sample import Sample
from pipelines.init.survey import Survey
from pipelines.init.times import holds_times
from pipelines.sources.tables.table import loosely
from recsys.errors import Problem

_LEAST_FILL = 0.5
_SEPARATORS = r"[\s,;|]+"
_ROUNDED = r"^\d[.,]\d{1,5}E\+\d\d$"
_SHOWN = 12


def choose_ids(sample: Sample, catalogue: Sample | None) -> tuple[ColumnProfile, ColumnProfile]:
    """Values cannot tell users from items, so it takes a name, a catalogue or an answer."""
    columns = {name: ColumnProfile(name, sample.whole) for name in sample.whole.names}
    given = {
        key: [columns[sample.given_column(key)]]
        for key in ("user", "item")
        if key in sample.upload.given
    }
    filled = [column for name, column in columns.items() if name in sample.singles]
    users = given.get("user") or _by_name(names.USER, filled)
    if catalogue and not users and names.USER.candidates(catalogue.singles):
        raise Problem(
            f"{catalogue.origin} names users and {sample.origin} does not. Give the "
            "interactions first and the items second, or pass --user.\n"
            + queries.join_advice(sample, catalogue)
        )
    others = [column for column in filled if column not in users]
    items = given.get("item") or _items(others, catalogue)
    found = {"user": users, "item": items}
    unsettled = {
        key: candidates
        for key, candidates in found.items()
        if key not in given and (len(candidates) != 1 or candidates[0].fill < _LEAST_FILL)
    }
    if unsettled:
        taken = [candidates[0] for key, candidates in found.items() if key not in unsettled]
        unused = [column for column in filled if column not in taken]
        raise _question(sample, catalogue, unsettled, unused)
    for column in (users[0], items[0]):
        ids = f"select {sample.rows.text(column.name)} from {sample.rows.sql}"
        sample.require_header(column.name, ids)
    _require_one_item_a_row(sample, items[0])
    return users[0], items[0]


def _by_name(role: names.Role, columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """The surest name wins, unless its column is mostly empty beside another that fits."""
    fitting = {column.name: column for column in columns if role.fits(column.name)}
    fullest = max((column.filled for column in fitting.values()), default=0)
    full = [name for name, column in fitting.items() if column.filled >= _LEAST_FILL * fullest]
    return [fitting[name] for name in role.candidates(full)]


def _items(columns: list[ColumnProfile], catalogue: Sample | None) -> list[ColumnProfile]:
    named = _by_name(names.ITEM, columns)
    if not catalogue or len(named) == 1:
        return named
    listed = set(map(loosely, catalogue.singles))
    if same := [column for column in named if loosely(column.name) in listed]:
        return same
    candidates = named or [column for column in columns if _could_be_ids(column)]
    return [column for column in candidates if _is_listed(column, catalogue)] or named


def _could_be_ids(column: ColumnProfile) -> bool:
    """Ids come up again, and are not fractions, dates or the few steps of a scale."""
    is_measure = column.numbers and not (column.is_whole and max(column.numbers) > 10)
    return 2 < column.distinct < column.filled and not (is_measure or holds_times(column))


def _is_listed(column: ColumnProfile, catalogue: Sample) -> bool:
    """Return whether most of a column's values are among a catalogue's ids."""
    rows = catalogue.rows
    texts = [value.text for value in column.values]
    for text in map(rows.text, catalogue.singles):
        is_key, matched = rows.db.rows(
            f"select count(distinct {text}) > 0.9 * count({text}), "
            f"count(distinct {text}) filter ({text} in (select unnest(?))) from {rows.sql}",
            texts,
        )[0]
        if is_key and matched > len(texts) / 2:
            return True
    return False


def _question(
    sample: Sample,
    catalogue: Sample | None,
    unsettled: dict[str, list[ColumnProfile]],
    columns: list[ColumnProfile],
) -> Problem:
    lines = [f"{sample.origin}: cannot tell which column is the {' or the '.join(unsettled)}."]
    for key, candidates in unsettled.items():
        if len(candidates) == 1:
            lines.append(f'By its name the {key} is "{candidates[0].name}", but most rows lack it.')
    flags = " and ".join(f"--{key}" for key in unsettled)
    shown = [column for candidates in unsettled.values() for column in candidates]
    has_choice = all(len(candidates) > 1 for candidates in unsettled.values())
    if not has_choice:
        rest = [column for column in columns if column not in shown]
        shown += sorted(rest, key=lambda column: (not _could_be_ids(column), -column.filled))
    each = " each" if len(unsettled) > 1 else ""
    lines.append(f"Pass {flags} with one of these{each}:")
    lines += [
        f'  "{column.name[:60]}": such as {column.values[0].text[:30]}; '
        f"{column.distinct:,} different, in {column.filled:,} of {column.size:,} rows"
        for column in shown[:_SHOWN]
    ]
    if len(shown) > _SHOWN:
        lines.append("  or " + ", ".join(f'"{column.name[:60]}"' for column in shown[_SHOWN:60]))
    if not has_choice:
        lines.append(sample.layout_advice)
        if len(unsettled) == 1:
            lines.append(queries.join_advice(sample, catalogue))
    return Problem("\n".join(lines))


def _require_one_item_a_row(sample: Sample, item: ColumnProfile) -> None:
    """Refuse "N0 N1 N2". A title's words lack digits, and a code's parts are always as many."""
    lists = [re.split(_SEPARATORS, value.text) for value in item.values]
    several = [ids for ids in lists if len(ids) > 1 and all(re.search(r"\d", id_) for id_ in ids)]
    if len(several) > len(lists) / 2 and len(set(map(len, lists))) > 1:
        raise Problem(
            f'{sample.origin}: "{item.name}" holds lists of items, such as '
            f'"{" ".join(several[0])[:60]}", but a row must have one. '
            + queries.unnest_advice(sample, item.name)
        )


def account_for_ids(survey: Survey) -> None:
    for key, column in (("user", survey.user), ("item", survey.item)):
        dropped = "; the other rows are dropped" if column.fill < 1 else ""
        survey.use(key, column, column.fullness + dropped)
        if column.share(_ROUNDED):
            survey.ask(
                column,
                "a spreadsheet has rounded ids to the likes of 9.78014E+12, so different ones may "
                "have become one. Can you export the column again as text?",
            )
