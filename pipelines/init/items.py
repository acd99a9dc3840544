"""The [items] table, with an account of every column."""

from pipelines.init import names, queries
from pipelines.init.checks import findings
from pipelines.init.content import (
    choose_title,
    drop_lists_of_users,
    records_behaviour,
    text_columns,
    usable_columns,
)
from pipelines.init.draft import LEFT_OUT, Fate, Section
from pipelines.init.properties import BEHAVIOUR, CONTENT, judge_properties
from pipelines.init.sample import Sample
from pipelines.init.variants import filling_query
from pipelines.sources.files import ItemsFile
from pipelines.sources.tables.table import loosely
from recsys.errors import Problem
from recsys.settings import quoted

_CLEAR_LEAD = 0.9  # a column that matches this share of the best one's ids is a rival to it
_MOST_ROWS_AN_ITEM = 1.5


def draft_items(sample: Sample, events: Sample, item_column: str) -> tuple[Section, Sample]:
    """Return the table, and the rows that it reads. `pairs` holds the interactions."""
    db, given = sample.rows.db, sample.upload.given
    item = sample.single(given["id"]) if "id" in given else _id(sample, item_column)
    sample.require_header(item, "select item_id from pairs")
    if filling := sample.upload.path and filling_query(sample, item):
        sample = Sample.of(db, sample.upload.as_query(filling[1]))
    section = sample.section()
    if filling:
        section.reasons["query"] = (
            f'Only the first row of each "{filling[0]}" has its text, so this copies it to the '
            "other variants."
        )
    section.set("id", item)
    sample.adopt_given(section)
    if "attributes" not in given:
        _require_one_row_an_item(sample, item)
        _describe(section, sample, item)
    source = sample.upload.settings(ItemsFile, section.keys)
    with sample.upload.asking(), source.query(db) as rows:
        db.run(f"create table raw_items as {rows}")
    _require_matching_ids(sample, item, events, item_column)
    _account_for_ids(section, sample, item)
    drop_lists_of_users(section, sample, "raw_items")
    if "attributes" not in section.keys:
        raise _no_content(section, sample)
    if "title" not in given and (title := choose_title(sample, section.keys["attributes"])):
        section.set("title", title)
        section.record(title, "title", "what the report calls an item")
    for name in sample.rows.names:
        if name not in section.fates:
            section.record(name, LEFT_OUT, _why_unused(sample, name))
    return section, sample


def _id(sample: Sample, item_column: str) -> str:
    """Any small numbers match, so a column with a telling name goes before the others."""
    rows = sample.rows
    same = [name for name in sample.singles if loosely(name) == loosely(item_column)]
    named = [
        name
        for name in sample.singles
        if name in same or names.ITEM.fits(name) or loosely(name) in ("id", "handle")
    ]
    for candidates in (named, sample.singles):
        matches = {
            name: rows.db.value(
                f"select count(*) from (select distinct ltrim({rows.text(name)}, '0') as id "
                f"from {rows.sql}) semi join pairs on id = ltrim(item_id, '0')"
            )
            for name in candidates
        }
        if most := max(matches.values(), default=0):
            best = [name for name, count in matches.items() if count >= _CLEAR_LEAD * most]
            best = [name for name in best if name in same] or best
            used = rows.db.value("select count(distinct item_id) from pairs")
            is_sure = best[0] in (*named, sample.singles[0]) or most >= _CLEAR_LEAD * used
            if len(best) > 1 or not is_sure:
                raise _which_id(sample, ". Pass --items-id with one of " + quoted(best))
            return best[0]
    if len(same or named) == 1:  # reading the whole file shows whether it matches
        return (same or named)[0]
    columns = quoted([name[:60] for name in sample.singles[:60]])
    raise _which_id(
        sample,
        f", as none has the interactions' ids. Pass --items-id with one of {columns}. "
        + sample.layout_advice,
    )


def _which_id(sample: Sample, advice: str) -> Problem:
    return Problem(f"{sample.origin}: cannot tell which column is the item's id{advice}")


def _require_one_row_an_item(sample: Sample, item: str) -> None:
    """A file of reviews or tags would give each item the words of one of its users."""
    text = sample.rows.text(item)
    rows, items = sample.select(f"count({text}), count(distinct {text})")[0]
    if rows > _MOST_ROWS_AN_ITEM * items or (rows > items and _names_users(sample, item)):
        raise Problem(
            f"{sample.origin} has {rows:,} rows for {items:,} items, so it looks like more "
            "interactions, not a catalogue, and its text could carry test pairs to the models. "
            "To read several files of interactions, give one glob in quotes. If some columns do "
            "describe the item, name each with --attribute"
        )


def _names_users(sample: Sample, item: str) -> bool:
    """Return whether most rows have, in some column, a user who chose the row's item."""
    rows = sample.rows
    return any(
        rows.db.value(
            f"select avg((user_id is not null)::int) > 0.5 from {rows.sql} left join pairs "
            f"on user_id = {rows.text(name)} and item_id = {rows.text(item)}"
        )
        for name in sample.singles
        if name != item
    )


def _describe(section: Section, sample: Sample, item: str) -> None:
    taken = [item, sample.upload.given.get("released", "")]
    texts = text_columns(sample, taken)
    fates = dict.fromkeys(texts, CONTENT)
    fates |= judge_properties(sample, item, usable_columns(sample, [*taken, *texts]))
    for name in sample.filled:
        if name not in taken and records_behaviour(sample, name):
            fates[name] = BEHAVIOUR
    content = [name for name, fate in fates.items() if fate.use == CONTENT.use]
    if "released" not in section.keys:
        for name in names.RELEASED.candidates(sample.singles)[:1]:
            if name not in content:
                fates[name] = _RELEASED
    for name, fate in fates.items():
        section.record(name, *fate)
    for name in filter(names.TAGS.mark, content):
        section.ask(name, "did the users being tested write it? Then it flatters content.")
    if not content:
        raise _no_content(section, sample)
    section.set("attributes", content)


_RELEASED = Fate(
    LEFT_OUT,
    'with split = "time", naming it as released lets an item be recommended before anyone has '
    "chosen it",
)


def _no_content(section: Section, sample: Sample) -> Problem:
    lines = [f"{sample.origin} has no column that plainly describes the items.", *section.account()]
    choices = quoted(list(sample.filled)[:60])
    return Problem("\n".join([*lines, f"Pass --attribute with any of {choices}, or leave it out"]))


def _why_unused(sample: Sample, name: str) -> str:
    if name not in sample.filled:
        return "empty"
    if "attributes" in sample.upload.given:
        return "not among the attributes that you named"
    if name not in usable_columns(sample, []):
        return "nearly empty, an object, or a name that is reserved"
    return "the same for every item"


def _require_matching_ids(sample: Sample, item: str, events: Sample, item_column: str) -> None:
    for found in findings(sample.rows.db, "ids_match"):
        advice = [
            queries.zeros_advice(side, column)
            for side, column in ((events, item_column), (sample, item))
            if found["lost_zeros"] and side.share(column, "^0.")
        ]
        if advice:
            advice.insert(0, "They differ in leading zeros, which a query can take off.")
        else:
            advice = [f"{found['advice']}, or name the right column with --items-id"]
        raise Problem("\n".join([f"{sample.origin}: {found['finding']}.", *advice]))


def _account_for_ids(section: Section, sample: Sample, item: str) -> None:
    matched, used = sample.rows.db.rows(
        "select count(*) filter (item_id in (select item_id from raw_items)), count(*) "
        "from (select distinct item_id from pairs)"
    )[0]
    has = Fate("id", f"it has {matched:,} of the interactions' {used:,} items")
    section.fates = {item: [has]} | {
        name: own for name, own in section.fates.items() if name != item
    }
