"""The [items] table."""

from pipelines.init import names
from pipelines.init.checks import findings
from pipelines.init.content import (
    drop_lists_of_users,
    records_behaviour,
    text_columns,
    usable_columns,
)
from pipelines.init.draft import Section
from pipelines.init.properties import Verdict, judge_properties
from pipelines.init.sample import Sample
from pipelines.sources.files import ItemsFile
from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import identifier
from recsys.errors import Problem
from recsys.settings import quoted

_CLEAR_LEAD = 0.9  # a column that matches this share of the best one's ids is a rival to it
_MOST_ROWS_AN_ITEM = 1.5


def draft_items(sample: Sample, item_column: str) -> Section:
    """`pairs` holds the interactions, whose `item_column` the items' id must match."""
    given = sample.upload.given
    section = Section("items", {"path": sample.upload.path})
    item = sample.own_name(given["id"]) if "id" in given else _id(sample, item_column)
    sample.require_header(item, "select item_id from pairs")
    section.set("id", item)
    if "attributes" not in given:
        _require_one_row_an_item(sample, item)
        _describe(section, sample, item)
    section.keys |= {key: value for key, value in given.items() if key != "id" and value != ""}
    if "released" not in given:
        _date(section, sample)
    with sample.upload.asking():
        matched, used = _match(sample, section)
    section.reasons["id"] = f"This file has {matched:,} of the interactions' {used:,} items."
    drop_lists_of_users(section, sample)
    if "attributes" not in section.keys:
        raise Problem(
            f"{sample.upload.path} has no content. {' '.join(section.notes)} Leave the file out"
        )
    sample.note_unseen(section)
    return section


def _id(sample: Sample, item_column: str) -> str:
    """Names mislead here, and so do values, since any small numbers match. So both must fit."""
    rows = sample.rows
    named = [it for it in sample.singles if names.ITEM.fits(it) or loosely(it) in ("id", "handle")]
    same = [name for name in sample.singles if loosely(name) == loosely(item_column)]
    for candidates in ({*named, *same}, {*sample.singles}):
        matches = {
            name: rows.db.value(
                f"select count(*) from (select distinct {rows.text(name)} as item_id "
                f"from {rows.sql}) semi join pairs using (item_id)"
            )
            for name in sorted(candidates)
        }
        if most := max(matches.values(), default=0):
            best = [name for name, count in matches.items() if count >= _CLEAR_LEAD * most]
            best = [name for name in best if name in same] or best
            if len(best) > 1 or best[0] not in {*named, *same, sample.singles[0]}:
                raise sample.question("id", "the item's id", best)
            return best[0]
    if len(same or named) == 1:  # reading the whole file shows whether it matches
        return (same or named)[0]
    raise sample.question("id", "the item's id, as none has the interactions' ids", [])


def _require_one_row_an_item(sample: Sample, item: str) -> None:
    """A file of reviews or tags would give each item the words of one of its users."""
    text = sample.rows.text(item)
    rows, items = sample.select(f"count({text}), count(distinct {text})")[0]
    users = names.USER.candidates(sample.singles)
    if rows > _MOST_ROWS_AN_ITEM * items or (users and rows > items):
        raise Problem(
            f"{sample.upload.path} has {rows:,} rows for {items:,} items, so it looks like more "
            "interactions, not a catalogue, and its text could carry test pairs to the models. "
            "To read several files of interactions, give one glob in quotes. If some columns do "
            "describe the item, name each with --attribute"
        )


def _describe(section: Section, sample: Sample, item: str) -> None:
    taken = [item, sample.upload.given.get("released", "")]
    texts = text_columns(sample, taken)
    verdicts = dict.fromkeys(texts, Verdict.CONTENT)
    verdicts |= judge_properties(sample, item, usable_columns(sample, [*taken, *texts]))
    verdicts |= {
        name: Verdict.BEHAVIOUR for name in sample.filled if records_behaviour(sample, name)
    }
    content = [name for name, verdict in verdicts.items() if verdict is Verdict.CONTENT]
    if not content:
        raise Problem(
            f"{sample.upload.path} has no column that plainly describes the items. Pass "
            f"--attribute with any of {quoted(list(sample.filled)[:60])}, or leave the file out"
        )
    section.set("attributes", content)
    for reason in (Verdict.BEHAVIOUR, Verdict.FOLLOWS_USERS, Verdict.UNCLEAR):
        if left_out := [name for name, verdict in verdicts.items() if verdict is reason]:
            section.note(f"Not content, as {reason.value}: {quoted(left_out)}.")
    for name in content:
        if names.TAGS.mark(name):
            section.note(
                f'If the users being tested wrote "{name}", it flatters content: remove it.'
            )


def _date(section: Section, sample: Sample) -> None:
    for name in names.RELEASED.candidates(sample.singles)[:1]:
        section.note(
            f'With split = "time", released = "{name}" lets an item be recommended before anyone '
            "has chosen it."
        )


def _match(sample: Sample, section: Section) -> tuple[int, int]:
    db = sample.rows.db
    with sample.upload.settings(ItemsFile, section.keys).query(db) as rows:
        db.run(f"create table raw_items as {rows}")
    attributes = ", ".join(map(identifier, section.keys["attributes"]))
    db.run(f"create view items as select item_id, {attributes} from raw_items")
    for found in findings(db, "ids_match"):
        raise Problem(
            f"{sample.upload.path}: {found['problem']}, or name the right column with --items-id"
        )
    matched, used = db.rows(
        "select count(*) filter (item_id in (select item_id from items)), count(*) "
        "from (select distinct item_id from pairs)"
    )[0]
    return matched, used
