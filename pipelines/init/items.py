"""The [items] table, with an account of every column."""

from pipelines.init import item_ids, names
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
from pipelines.init.sampling import take_sample
from pipelines.init.variants import filling_query
from pipelines.sources.files import ItemsFile
from recsys.errors import Problem
from recsys.settings import quoted

_MOST_ROWS_AN_ITEM = 1.5
_RELEASED = Fate(
    LEFT_OUT,
    'with split = "time", naming it as released lets an item be recommended before anyone has '
    "chosen it",
)


def draft_items(sample: Sample, events: Sample, item_column: str) -> tuple[Section, Sample]:
    """Return the table, and the rows that it reads. `pairs` holds the interactions."""
    db, given = sample.db, sample.upload.given
    item = sample.given_column("id") if "id" in given else item_ids.choose_id(sample, item_column)
    sample.require_header(item, "select item_id from pairs")
    section = sample.section()
    if filling := sample.upload.path and filling_query(sample, item):
        product, query = filling
        sample = take_sample(db, sample.upload.as_query(query))
        section = sample.section()
        section.reasons["query"] = (
            f'Only the first row of each "{product}" has its text, so this copies it to the '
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
    item_ids.require_matching(sample, item, events, item_column)
    item_ids.account_for_id(section, sample, item)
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
        dates = names.RELEASED.candidates(sample.singles)
        if dates and dates[0] not in content:
            fates[dates[0]] = _RELEASED
    for name, fate in fates.items():
        section.record(name, *fate)
    for name in filter(names.TAGS.mark, content):
        section.ask(name, "did the users being tested write it? Then it flatters content.")
    if not content:
        raise _no_content(section, sample)
    section.set("attributes", content)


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
        return "nearly empty, an object, or a name that is reserved or repeated"
    return "the same for every item"
