"""Which columns describe an item in words."""

from pipelines.init import names
from pipelines.init.checks import findings
from pipelines.init.draft import Section
from pipelines.init.sample import Sample
from pipelines.sources.base import RESERVED
from pipelines.sources.tables import item_text
from recsys.bands import read_numbers
from recsys.errors import Problem

_LEAST_FILLED = 0.05
_LEAST_AGREEMENT = 0.8  # stricter than a run, where the user has named the column
# Letters with their vowel signs, apart from any digit; or a script that leaves no spaces.
_WORD = (
    r"(^|[^\pL\pM\d])\pL[\pL\pM]+($|[^\pL\pM\d])"
    r"|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]{2}"
)


def usable_columns(sample: Sample, taken: list[str]) -> list[str]:
    """Return the columns that a run would accept as attributes."""
    return [
        name
        for name, filled in sample.filled.items()
        if name not in taken
        and name.lower() not in RESERVED
        and filled >= _LEAST_FILLED
        and not any(own.startswith(f"{name}.") for own in sample.rows.names)
    ]


def text_columns(sample: Sample, taken: list[str]) -> list[str]:
    """Return the columns of words, as opposed to numbers, links, codes and flags."""
    return [
        name
        for name in usable_columns(sample, taken)
        if not names.NOT_TEXT.mark(name)
        and sample.share(name, _WORD) > 0.5
        and sample.share(name, r"(?i)^(https?://|(true|false|yes|no)$)") < 0.5
        and len(sample.commonest(name, 2)) > 1
        and not _holds_numbers(sample, name)
    ]


def _holds_numbers(sample: Sample, name: str) -> bool:
    """Return whether a run would read a column as numbers, though it says "120 sold"."""
    texts = sample.rows.db.frame(f"select {sample.words(name)} from {sample.rows.sql}")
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


def drop_lists_of_users(section: Section, sample: Sample) -> None:
    """Take out the attributes in the table `items` that a run would refuse for naming users."""
    for found in findings(sample.rows.db, "content_names_no_users"):
        if "attributes" in sample.upload.given:
            raise Problem(f"{sample.upload.path}: {found['problem']}")
        section.keys["attributes"].remove(found["attribute"])
        section.note(
            f'Not content, as it holds the ids of the item\'s own users: "{found["attribute"]}".'
        )
    if not section.keys["attributes"]:
        del section.keys["attributes"]
