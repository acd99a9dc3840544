"""The items' content, and whatever is derived from it alone."""

from collections.abc import Callable, Collection, Hashable, Sequence
from functools import cached_property, reduce
from operator import add
from typing import Any, TypeVar

import polars as pl

from recsys.errors import Problem
from recsys.matrices import Csr
from recsys.text import count_terms, english_stop_words, plain_text, tf_idf

T = TypeVar("T")


class Content:
    """Row i of `items` describes item i. Each column is an attribute: text, or lists of text."""

    def __init__(
        self, items: pl.DataFrame | None = None, stop_words: Collection[str] | None = None
    ) -> None:
        """`stop_words` defaults to scikit-learn's English list."""
        self._stop_words = english_stop_words() if stop_words is None else stop_words
        self.items = pl.DataFrame() if items is None else items
        self._derived: dict[Hashable, Any] = {}

    def once(self, key: Hashable, derive: Callable[[], T]) -> T:
        """Keep what `derive` returns for later folds. It must not look at any interactions."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]

    def vectors(self, attributes: Sequence[str] | None = None) -> Csr:
        """Return the items x terms TF-IDF weights of some attributes together, by default all."""
        names = tuple(attributes or self.items.columns)
        if not names or not set(names) <= set(self.items.columns):
            raise Problem(f"content needs {list(names) or 'text'}; items have {self.items.columns}")
        return self.once(names, lambda: tf_idf(reduce(add, (self._counts[n] for n in names))))

    @cached_property
    def _counts(self) -> dict[str, Csr]:
        """Each attribute is tokenised once, over one vocabulary, so that counts can be added."""
        texts = pl.concat([_as_text(column) for column in self.items])
        counts, height = count_terms(plain_text(texts), self._stop_words), self.items.height
        return {
            name: counts[index * height : (index + 1) * height]
            for index, name in enumerate(self.items.columns)
        }


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List:
        return column.cast(pl.List(pl.String)).list.join(" ")
    return column.cast(pl.String)
