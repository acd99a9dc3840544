"""Text to weighted terms: the paper's bag of words."""

import html
import runpy
from collections.abc import Callable, Collection
from functools import cache
from importlib.metadata import distribution
from typing import Literal, TypeAlias, get_args

import numpy as np
import polars as pl

from recsys.matrices import Csr, from_rows, row_sums, scaled

Weighting: TypeAlias = Literal["tf-idf", "sublinear", "bm25"]
WEIGHTINGS = get_args(Weighting)
_K1, _B = 1.2, 0.75  # BM25's usual constants

# Chinese and Japanese put no spaces between words, so each ideograph counts as one.
_TOKEN = r"\p{Han}|[\w--\p{Han}]{2,}"
_MARKUP = (
    r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>"
    r"""|</?[a-z][a-z0-9:]*(\s+[\w:-]+\s*=\s*("[^"]*"|'[^']*'|[^\s<>]+)|\s+[\w:-]+)*\s*/?>"""
)
_DECOMPOSED = r"[\p{M}\u1100-\u11ff]"  # accents, and Korean letters, that stand apart
_TEXT = pl.col("text")
_ENTITY = r"&#?\w{2,31};"


@cache
def english_stop_words() -> frozenset[str]:
    """Return scikit-learn's list without importing the package, which takes a second or two."""
    path = distribution("scikit-learn").locate_file("sklearn/feature_extraction/_stop_words.py")
    return frozenset(runpy.run_path(str(path))["ENGLISH_STOP_WORDS"])


def plain_text(texts: pl.Series) -> pl.Series:
    """Drop HTML's tags and spell out its entities: markup is not vocabulary."""
    texts = _amended(texts, _ENTITY, _unescaped)
    texts = _amended(texts, "<", lambda some: some.str.replace_all(_MARKUP, " "))
    return _amended(texts, _DECOMPOSED, lambda some: some.str.normalize("NFC"))


def _amended(texts: pl.Series, sign: str, amend: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Amend only the texts with a sign of needing it, which are usually few."""
    rows = texts.str.contains(sign).arg_true()
    return texts.clone().scatter(rows, amend(texts.gather(rows))) if len(rows) else texts


def _unescaped(texts: pl.Series) -> pl.Series:
    entities = texts.str.extract_all(_ENTITY).explode().unique().to_list()
    return texts.str.replace_many(entities, [html.unescape(entity) for entity in entities])


def count_terms(texts: pl.Series, stop_words: Collection[str]) -> Csr:
    """Count lower-cased words: texts x terms, with the terms in alphabetical order."""
    return _count(texts, " ", _TEXT.str.to_lowercase().str.extract_all(_TOKEN), stop_words)


def count_values(texts: pl.Series) -> Csr:
    """Count whole values, such as names, which | or ; keep apart."""
    values = _TEXT.str.to_lowercase().str.replace_all(r"\s+", " ")
    return _count(texts, "|", values.str.extract_all(r"[^; ]([^;]*[^; ])?"), ())


def _count(texts: pl.Series, separator: str, terms: pl.Expr, stop_words: Collection[str]) -> Csr:
    """Split plainly first, so that the slow pattern reads each distinct piece only once."""
    pieces = _postings(texts, _TEXT.str.split(separator))
    found = _postings(pieces["term"], terms)
    found = found.filter(~pl.col("term").is_in([word.lower() for word in stop_words])).sort("term")
    return (_matrix(found, pieces.height) @ _matrix(pieces, len(texts))).T.tocsr()


def _postings(texts: pl.Series, terms: pl.Expr) -> pl.DataFrame:
    """Return each term, and the row of each of its occurrences."""
    return (
        pl.LazyFrame({"text": texts})
        .with_row_index("row")
        .select("row", term=terms)
        .explode("term")
        .group_by("term")
        .agg("row")
        .drop_nulls("term")
        .collect()
    )


def _matrix(postings: pl.DataFrame, width: int) -> Csr:
    rows = postings["row"].explode().to_numpy()
    lengths = postings["row"].list.len().to_numpy()
    return from_rows(lengths, rows, np.ones(len(rows), np.float32), width)


def weigh(counts: Csr, weighting: Weighting) -> Csr:
    """Multiply by ln(items / items with the term), and drop the terms of one item or of all."""
    items, terms = counts.shape
    spread = np.bincount(counts.indices, minlength=terms)
    useful = np.flatnonzero((spread > 1) & (spread < items))
    kept = counts[:, useful]
    if weighting == "sublinear":
        kept.data = np.log2(1 + kept.data)
    elif weighting == "bm25" and kept.nnz:
        lengths = row_sums(kept)
        damping = _K1 * (1 - _B + _B * lengths / lengths[lengths > 0].mean())
        kept.data *= (_K1 + 1) / (kept.data + np.repeat(damping, np.diff(kept.indptr)))
    return scaled(kept, columns=np.log(items / spread[useful]))
