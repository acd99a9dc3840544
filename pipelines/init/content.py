"""Which columns describe an item in words."""

from pipelines.init import names
from pipelines.init.checks import findings
from pipelines.init.column import ColumnProfile
from pipelines.init.draft import LEFT_OUT, Fate, Section
from pipelines.init.sample import Sample
from pipelines.sources.base import RESERVED
from pipelines.sources.prose import NO_TITLE, WORD
from pipelines.sources.tables import item_text
from pipelines.warehouse.database import identifier
from recsys.bands import read_numbers
from recsys.errors import Problem

_LEAST_FILLED = 0.05
_MARKUP = r"<\w+>"
_LEAST_AGREEMENT = 0.8  # stricter than a run, where the user has named the column


def usable_columns(sample: Sample, taken: list[str]) -> list[str]:
    """Return the columns that a run would accept as attributes, whose names ignore case."""
    usable: dict[str, str] = {}
    for name, filled in sample.filled.items():
        if filled >= _LEAST_FILLED and name.lower() not in RESERVED and not sample.is_object(name):
            usable.setdefault(name.casefold(), name)
    return [name for name in usable.values() if name not in taken]


def text_columns(sample: Sample, taken: list[str]) -> list[str]:
    """Return the columns of words, as opposed to numbers, links, codes and flags."""
    return [
        name
        for name in usable_columns(sample, taken)
        if not names.NOT_TEXT.mark(name)
        and sample.share(name, WORD) > 0.5
        and sample.share(name, r"(?i)^(https?://|(true|false|yes|no)$)") < 0.5
        and sample.varies(name)
        and not _holds_numbers(sample, name)
        and (sample.rows.is_list(name) or not ColumnProfile(name, sample.rows).years)
    ]


def _holds_numbers(sample: Sample, name: str) -> bool:
    """Return whether a run would read a column as numbers, though it says "120 sold"."""
    texts = sample.db.frame(f"select {sample.words(name)} from {sample.rows.sql}")
    return read_numbers(texts.to_series()) is not None


def records_behaviour(sample: Sample, name: str) -> bool:
    """Go by the name. Under "stars", it takes digits to tell "4.5 out of 5" from a cast."""
    return names.BEHAVIOUR.mark(name) or (
        names.TALLY.mark(name) and sample.share(name, r"\d") > 0.5
    )


def describes_items(sample: Sample, name: str, user: str, item: str) -> bool:
    """Return whether a column of the interactions is the item's, by both name and values."""
    if names.BEHAVIOUR.mark(name) or names.TAGS.mark(name):
        return False
    rows = sample.rows
    votes = item_text.votes(rows.sql, rows.text(user), rows.text(item), sample.words(name))
    return (item_text.agreement(rows.db, votes) or 0) >= _LEAST_AGREEMENT


def choose_title(sample: Sample, attributes: list[str]) -> str | None:
    """Return the attribute that reads like a name: short, in words, and if in doubt named so."""
    short = [
        name
        for name in map(sample.own_name, attributes)
        if name in sample.singles
        if sample.share(name, WORD) > 0.5 and sample.share(name, f"{NO_TITLE}|{_MARKUP}") < 0.5
    ]
    distinct = {
        name: sample.select(f"count(distinct {sample.words(name)})")[0][0] for name in short
    }
    varied = [name for name in short if distinct[name] >= max(distinct.values()) / 10]
    best = max(names.TITLE.candidates(varied) or short, key=distinct.__getitem__, default=None)
    if best is None or names.TITLE.fits(best):
        return best
    items = sample.db.value("select count(distinct item_id) from pairs")
    return best if distinct[best] > items / 2 else None


def drop_lists_of_users(section: Section, sample: Sample, table: str) -> None:
    """Take out the attributes, as loaded in a table, that a run would refuse for naming users."""
    db, attributes = sample.db, section.keys["attributes"]
    columns = ", ".join(map(identifier, attributes))
    db.run(f"create view items as select item_id, {columns} from {table}")
    for found in findings(db, "content_names_no_users"):
        if "attributes" in sample.upload.given:
            raise Problem(f"{sample.origin}: {found['problem']}")
        name = found["attribute"]
        attributes.remove(name)
        section.fates[name] = [Fate(LEFT_OUT, "it holds the ids of the item's own users")]
    if not attributes:
        del section.keys["attributes"]
