"""The items' content, and whatever is derived from it alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial, reduce
from operator import add
from typing import Any, TypeAlias, TypeVar

import polars as pl
from scipy import sparse

from recsys.errors import Problem
from recsys.matrices import Csr, Floats
from recsys.text import Weighting, count_terms, count_values, english_stop_words, plain_text, weigh

T = TypeVar("T")
Encoder: TypeAlias = Callable[[str, list[str]], Floats]
"""Maps a sentence model's name and some texts to a vector for each text."""

_KEPT = 8  # enough for one recommender's folds, while tuning's discards go


class Content:
    """Row i of `items` describes item i. Each column is an attribute: text, or lists of text."""

    def __init__(
        self,
        items: pl.DataFrame | None = None,
        stop_words: Collection[str] | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        """`stop_words` defaults to scikit-learn's English list."""
        self.items = pl.DataFrame() if items is None else items
        self.encoder = encoder
        self._stop_words = english_stop_words() if stop_words is None else stop_words
        self._counts: dict[tuple[bool, str], Csr] = {}
        self._derived: dict[str, Any] = {}

    def once(self, key: object, derive: Callable[[], T]) -> T:
        """Keep what `derive` returns for later folds. No interaction may affect its values."""
        name, kept = repr(key), self._derived
        found = kept[name] if name in kept else derive()
        # Replaced and never changed in place, as several threads may be here.
        others = [entry for entry in self._derived.items() if entry[0] != name]
        self._derived = dict([*others, (name, found)][-_KEPT:])
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the items travel to another process, which derives the rest for itself."""
        return Content, (self.items, self._stop_words)

    def texts(self, attributes: Sequence[str] | None = None) -> list[str]:
        """Return each item's attributes, by default all, as one text."""
        parts = [self._text(name, ", ").replace("", None) for name in self._known(attributes)]
        return (
            pl.select(pl.concat_str(parts, separator=". ", ignore_nulls=True)).to_series().to_list()
        )

    def vectors(
        self,
        attributes: Sequence[str] | None = None,
        weighting: Weighting = "tf-idf",
        whole_values: Collection[str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Csr:
        """Return the items x terms weights of some attributes together, by default all."""
        names = self._known(attributes)

        def derive() -> Csr:
            blocks: dict[bool, list[Csr]] = {}
            for name in names:
                whole = name in (whole_values or ())
                counts = self._counted(name, whole) * (weights or {}).get(name, 1)
                blocks.setdefault(whole, []).append(counts)
            joined = [reduce(add, block) for block in blocks.values()]
            return weigh(sparse.hstack(joined, "csr") if joined[1:] else joined[0], weighting)

        return self.once((names, weighting, whole_values, weights), derive)

    def _known(self, attributes: Sequence[str] | None) -> list[str]:
        names = list(attributes or self.items.columns)
        if not names or not set(names) <= set(self.items.columns):
            raise Problem(f"content needs {names or 'text'}; the items have {self.items.columns}")
        return names

    def _counted(self, attribute: str, whole: bool) -> Csr:
        """All attributes are counted at once, over one vocabulary, so that counts can be added."""
        if (whole, attribute) not in self._counts:
            count = count_values if whole else partial(count_terms, stop_words=self._stop_words)
            counts = count(pl.concat([self._text(name, "|") for name in self.items.columns]))
            height = self.items.height
            for index, name in enumerate(self.items.columns):
                self._counts[whole, name] = counts[index * height : (index + 1) * height]
        return self._counts[whole, attribute]

    def _text(self, attribute: str, separator: str) -> pl.Series:
        column = self.items[attribute]
        if column.dtype == pl.List:
            column = column.cast(pl.List(pl.String)).list.join(separator)
        return plain_text(column.cast(pl.String))
