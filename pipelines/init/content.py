"""Which columns describe an item in words."""

from pipelines.init import names
from pipelines.init.sample import Sample
from pipelines.sources.base import RESERVED
from pipelines.sources.tables import item_text

_LEAST_FILLED = 0.05
_LEAST_AGREEMENT = 0.8  # stricter than a run, where the user has named the column


def text_columns(sample: Sample, taken: list[str]) -> list[str]:
    """Return the columns of words, as opposed to numbers, links, codes and flags."""
    return [
        name
        for name, filled in sample.filled.items()
        if name not in taken
        and name.lower() not in RESERVED
        and filled >= _LEAST_FILLED
        and not names.NOT_TEXT.mark(name)
        and not any(own.startswith(f"{name}.") for own in sample.rows.names)
        and sample.share(name, r"(^|[^\pL\d])\pL{2,}($|[^\pL\d])") > 0.5
        and sample.share(name, r"(?i)^(https?://|(true|false|yes|no)$)") < 0.5
        and len(sample.commonest(name, 2)) > 1
    ]


def describes_items(sample: Sample, name: str, user: str, item: str) -> bool:
    """Return whether a column of the interactions is the item's, by both name and values."""
    if names.BEHAVIOUR.mark(name) or names.TAGS.mark(name):
        return False
    rows = sample.rows
    votes = item_text.votes(rows.sql, rows.text(user), rows.text(item), sample.words(name))
    return (item_text.agreement(rows.db, votes) or 0) >= _LEAST_AGREEMENT
