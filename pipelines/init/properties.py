"""Which of a catalogue's numbers, codes and yes/no columns describe its items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from pipelines.init import names
from pipelines.init.draft import LEFT_OUT, QUESTION, Fate
from pipelines.init.sample import Sample
from recsys.bands import read_numbers
from recsys.matrices import Floats
from recsys.text import count_flag, is_missing

_CODE = r"^[\pL\p{Sc}][^\s|;,]{0,11}$"  # M, A+, c17, $$
_MONTH = r"(?i)^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q[1-4])\W?\d"
_LEAST_BARCODE = 10_000_000  # 20240131 and Unix times are above it too
# Honest columns follow behaviour a little: cheap goods sell, and few people watch documentaries.
_MOST_TREND = 0.5
_POPULAR_TREND = 0.7
_MOST_FLAG_TREND = 0.95  # the yeses are the best sellers, and hardly any others
_LEAST_STANDARD_ERRORS = 2.5


CONTENT = Fate("attributes")
BEHAVIOUR = Fate(LEFT_OUT, "it may record what users did")
_FOLLOWS_USERS = Fate(
    QUESTION,
    "left out, as it follows the items' number of users or mean rating. Was it set with no "
    "regard to sales? Then add it to attributes.",
)
_POPULAR = Fate(
    CONTENT.use, "its items are popular ones; if it was set from sales or ratings, remove it"
)
_UNCLEAR = Fate(
    QUESTION,
    "left out, as it may be an id, a date or a count of users. Does it describe the item? Then "
    "add it to attributes.",
)
_BOOKKEEPING = Fate(LEFT_OUT, "an id, a link, a date or the shop's own bookkeeping")


def judge_properties(sample: Sample, item: str, columns: list[str]) -> dict[str, Fate]:
    """Judge each column that varies. `usable_rows` holds the interactions."""
    usage = (
        "select item_id, count(distinct user_id) as users, avg(rating) as rating "
        "from usable_rows group by item_id"
    )
    texts = [f"{sample.words(name)} as text_{index}" for index, name in enumerate(columns)]
    rows = sample.db.frame(
        f"select {', '.join(['users', 'rating', *texts])} from {sample.rows.sql} "
        f"left join ({usage}) on item_id = {sample.rows.text(item)}"
    )
    # Items that nobody chose may swamp a trend among the others, or be the trend.
    behaviour = [rows["users"], rows["users"].fill_null(0), rows["rating"]]
    judged = [_Property(name, rows[f"text_{index}"]) for index, name in enumerate(columns)]
    judged = [column for column in judged if column.varies]
    yeses = sum(column.flags for column in judged if column.flags is not None)
    return {column.name: column.fate(behaviour, np.asarray(yeses)) for column in judged}


@dataclass
class _Property:
    name: str
    texts: pl.Series

    @property
    def varies(self) -> bool:
        if self.flags is not None:  # a no and a blank are the same
            return bool(self.flags.min() < self.flags.max())
        return self.texts.n_unique() > 1

    def fate(self, behaviour: list[pl.Series], yeses: Floats) -> Fate:
        """`yeses` is how many of all the yes/no columns say yes, for each item."""
        if names.BEHAVIOUR.mark(self.name) or names.TALLY.mark(self.name):
            return BEHAVIOUR
        trend = max(_trend(self._ordered, measure) for measure in behaviour)
        if self.flags is None:
            follows_users = trend >= _MOST_TREND
        else:
            follows_users = trend >= _MOST_FLAG_TREND and not _is_a_category(self.flags, yeses)
        if follows_users:
            return _FOLLOWS_USERS
        if self._describes():
            return _POPULAR if trend >= _POPULAR_TREND else CONTENT
        return _BOOKKEEPING if self._is_bookkeeping() else _UNCLEAR

    def _is_bookkeeping(self) -> bool:
        is_link = self._present.str.contains("^https?://").all()
        is_named = names.NOT_A_PROPERTY.mark(self.name) or names.NOT_TEXT.mark(self.name)
        return is_link or is_named

    def _describes(self) -> bool:
        """A number needs a telling name: by its values, a weight is much like a stock level."""
        if names.NOT_A_PROPERTY.mark(self.name):
            return False
        if self.flags is not None:
            return not names.NOT_TEXT.mark(self.name)
        if names.CATEGORY.end(self.name) and self._repeats():
            return True
        if self._numbers is not None:
            is_id = names.ID.mark(self.name) or _are_serial(self._numbers)
            return names.MEASURE.mark(self.name) and not is_id
        are_codes = (self._present.str.contains(_CODE) & ~self._present.str.contains(_MONTH)).all()
        return are_codes and self._repeats() and not names.NOT_TEXT.mark(self.name)

    def _repeats(self) -> bool:
        """Whether a value has two items on average, as a category does and an id does not."""
        values = self._present.str.extract_all(r"[^|; ]+").explode()
        return 1 < values.n_unique() <= len(values) / 2

    @cached_property
    def _present(self) -> pl.Series:
        return self.texts.filter(~is_missing(self.texts))

    @cached_property
    def flags(self) -> Floats | None:
        flag = count_flag(self.texts)
        return None if flag is None else flag.toarray().ravel()

    @cached_property
    def _numbers(self) -> Floats | None:
        return read_numbers(self.texts)

    @cached_property
    def _ordered(self) -> pl.Series:
        """Codes go by the alphabet, as grades such as A, B and C do."""
        values = self._numbers if self.flags is None else self.flags
        return self.texts if values is None else pl.Series(values, nan_to_null=True)


def _is_a_category(flags: Floats, yeses: Floats) -> bool:
    """Return whether a yes/no column is one of a set that sorts the items among them.

    A best seller's badge comes on top of an item's category. A category stands in for the others.
    """
    has_another = yeses > flags
    return bool(has_another[flags == 0].mean() >= 0.9 and has_another[flags == 1].mean() <= 0.5)


def _are_serial(numbers: Floats) -> bool:
    """Return whether these look like row numbers, barcodes or dates."""
    known = np.sort(numbers[~np.isnan(numbers)])
    return bool((np.diff(known) == 1).all() or known[0] >= _LEAST_BARCODE)


def _trend(values: pl.Series, measure: pl.Series) -> float:
    """Return how closely a measure follows some values, from 0 to 1, or 0 if chance explains it.

    This is Spearman's correlation, or the slope of rank on rank if that is more. Ties cap the
    first but not the second, which is 1 for a rare yes that marks just the best sellers.
    """
    ranks = pl.DataFrame({"x": values, "y": measure}).drop_nulls().select(pl.all().rank())
    x, y = ranks.to_numpy().T
    if len(x) < 2 or not (x.std() and y.std()):
        return 0
    correlation = abs(np.corrcoef(x, y)[0, 1])
    if correlation * np.sqrt(len(x)) < _LEAST_STANDARD_ERRORS:
        return 0
    return float(correlation * max(1, y.std() / x.std()))
