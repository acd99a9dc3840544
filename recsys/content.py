"""The items' content, and whatever is derived from it alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, reduce
from operator import add
from typing import Any, TypeAlias, TypeVar

import numpy as np
import polars as pl
from scipy import sparse

from recsys import bands, text
from recsys.errors import Problem
from recsys.machine import Locks
from recsys.matrices import Csr, Floats, Ints, only_rows

T = TypeVar("T")
Encoder: TypeAlias = Callable[[str, list[str]], Floats]
"""Maps a sentence model's name and some texts to a vector for each text."""

_KEPT = 16  # enough for one recommender's folds, while tuning's discards go


class Content:
    """Row i of `items` describes item i. Each column is an attribute: text, numbers or lists."""

    def __init__(
        self,
        items: pl.DataFrame | None = None,
        stop_words: Collection[str] | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        """`stop_words` defaults to scikit-learn's English list."""
        self.items = pl.DataFrame() if items is None else items
        self.encoder = encoder
        self._corpus = _Corpus(self.items, stop_words)
        self._rows: Ints = np.arange(self.items.height)  # where the corpus has these items
        self._derived: dict[str, Any] = {}  # replaced and never changed, as threads read it
        self._locks = Locks()

    def only(self, rows: Ints) -> "Content":
        """Return the content of these rising rows, as if the other items had never existed."""
        if len(rows) == self.items.height or not self.items.columns:
            return self
        return self.reordered(rows)

    def reordered(self, rows: Ints) -> "Content":
        return self._sharing_corpus(self.items[rows], self._rows[rows])

    def copy(self) -> "Content":
        """Return the same content for a user's model, which may change whatever it gets from it."""
        return self._sharing_corpus(self.items.clone(), self._rows.copy())

    def _sharing_corpus(self, items: pl.DataFrame, rows: Ints) -> "Content":
        content = Content(items, encoder=self.encoder)
        content._corpus, content._rows = self._corpus, rows
        return content

    def once(self, key: object, derive: Callable[[], T]) -> T:
        """Keep what `derive` returns for later folds. No interaction may affect its values."""
        name = repr(key)
        with self._locks[hash(name)]:  # a name can be long, and locks are never dropped
            kept = self._derived
            found = kept[name] if name in kept else derive()
            with self._locks["derived"]:
                others = [entry for entry in self._derived.items() if entry[0] != name]
                self._derived = dict([*others, (name, found)][-_KEPT:])
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the items travel to another process, which derives the rest for itself."""
        return Content, (self.items, self._corpus.stop_words)

    def texts(self, attributes: Sequence[str] | None = None) -> list[str]:
        """Return each item's attributes, by default all, as one text."""
        columns = [_joined(self.items[name], ", ") for name in self._known(attributes)]
        parts = [text.plain_text(column).replace("", None) for column in columns]
        return (
            pl.select(pl.concat_str(parts, separator=". ", ignore_nulls=True)).to_series().to_list()
        )

    def vectors(
        self,
        attributes: Sequence[str] | None = None,
        weighting: text.Weighting = "tf-idf",
        whole_values: Collection[str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Csr:
        """Return the items x terms weights of some attributes together, by default all."""
        names = self._known(attributes)

        def derive() -> Csr:
            blocks: dict[object, list[Csr]] = {}
            for name in names:
                found = self._corpus.counts(name, self._rows, whole=name in (whole_values or ()))
                for vocabulary, counts in found.items():
                    blocks.setdefault(vocabulary, []).append(counts * (weights or {}).get(name, 1))
            joined = [reduce(add, block) for block in blocks.values()]
            terms = sparse.hstack(joined, "csr") if len(joined) > 1 else joined[0]
            return text.weigh(terms, weighting)

        return self.once((names, weighting, whole_values, weights), derive)

    def _known(self, attributes: Sequence[str] | None) -> list[str]:
        names = list(attributes or self.items.columns)
        if not names or not set(names) <= set(self.items.columns):
            raise Problem(f"content needs {names or 'text'}; the items have {self.items.columns}")
        return names


class _Corpus:
    """Tokenises each text once, whatever the others hold, and hands out only copies."""

    def __init__(self, items: pl.DataFrame, stop_words: Collection[str] | None) -> None:
        self.stop_words = frozenset(text.english_stop_words() if stop_words is None else stop_words)
        self._items = items.clone()

    def counts(self, attribute: str, rows: Ints, whole: bool) -> dict[object, Csr]:
        """Return rows x terms for each vocabulary that the attribute uses.

        All attributes share their words, and their whole values. A code or a number means
        something only in its own attribute: 1 in `comedy` is not 1 in `drama`. These rows alone
        decide what kind of attribute it is.
        """
        cells = rows + self._items.get_column_index(attribute) * self._items.height
        texts, own = self._texts.gather(cells), ("codes", attribute)
        if (flag := text.count_flag(texts)) is not None:
            return {own: flag}
        if whole:
            return {"values": self._values[cells]}
        found: dict[object, Csr] = {"words": self._words[cells], own: self._codes[cells]}
        if (numbers := bands.read_numbers(texts)) is not None:
            is_other = np.isnan(numbers) & ~text.is_missing(texts).to_numpy()  # "free", "XL"
            found = {key: only_rows(counts, is_other) for key, counts in found.items()}
            found["bands", attribute] = bands.count_bands(numbers)
        return found

    @cached_property
    def _texts(self) -> pl.Series:
        """The attributes end to end, so that they are counted at once and their counts add up."""
        return text.plain_text(pl.concat([_joined(column, "|") for column in self._items]))

    @cached_property
    def _words(self) -> Csr:
        return text.count_terms(self._texts, self.stop_words)

    @cached_property
    def _codes(self) -> Csr:
        return text.count_codes(self._texts, self.stop_words)

    @cached_property
    def _values(self) -> Csr:
        return text.count_values(self._texts)


def _joined(column: pl.Series, separator: str) -> pl.Series:
    if column.dtype == pl.List:
        column = column.cast(pl.List(pl.String)).list.join(separator)
    return column.cast(pl.String)
