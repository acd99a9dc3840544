"""Text to weighted terms: the paper's bag of words."""

import html
import runpy
from collections.abc import Collection
from functools import cache
from importlib.metadata import distribution

import numpy as np
import polars as pl

from recsys.matrices import Csr, from_rows, with_values

# Chinese and Japanese put no spaces between words, so each ideograph counts as one.
_TOKEN = r"\p{Han}|[\w--\p{Han}]{2,}"
_MARKUP = (
    r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>"
    r"""|</?[a-z][a-z0-9:]*(\s+[\w:-]+\s*=\s*("[^"]*"|'[^']*'|[^\s<>]+)|\s+[\w:-]+)*\s*/?>"""
)
_ENTITY = r"&#?\w{2,31};"


@cache
def english_stop_words() -> frozenset[str]:
    """Return scikit-learn's list without importing the package, which takes a second or two."""
    path = distribution("scikit-learn").locate_file("sklearn/feature_extraction/_stop_words.py")
    return frozenset(runpy.run_path(str(path))["ENGLISH_STOP_WORDS"])


def plain_text(texts: pl.Series) -> pl.Series:
    """Drop HTML's tags and spell out its entities: markup is not vocabulary."""
    entities = texts.str.extract_all(_ENTITY).explode().drop_nulls().unique().to_list()
    if entities:
        texts = texts.str.replace_many(entities, [html.unescape(it) for it in entities])
    return texts.str.replace_all(_MARKUP, " ").str.normalize("NFC")


def count_terms(texts: pl.Series, stop_words: Collection[str]) -> Csr:
    """Count lower-cased words: texts x terms, with the terms in alphabetical order."""
    postings = (
        pl.LazyFrame({"text": texts})
        .with_row_index("row")
        .select("row", term=pl.col("text").str.to_lowercase().str.extract_all(_TOKEN))
        .explode("term")
        .group_by("term")
        .agg("row")
        .filter(~pl.col("term").is_in([word.lower() for word in stop_words]))
        .sort("term")
        .collect()
        .get_column("row")
    )
    rows = postings.explode().to_numpy()
    ones = np.ones(len(rows), np.float32)
    counts = from_rows(postings.list.len().to_numpy(), rows, ones, len(texts)).T.tocsr()
    counts.sum_duplicates()
    return counts


def tf_idf(counts: Csr) -> Csr:
    """Weigh by count x ln(items / items with the term), less the terms of one item or of all."""
    items, terms = counts.shape
    spread = np.bincount(counts.indices, minlength=terms)
    useful = np.flatnonzero((spread > 1) & (spread < items))
    kept = counts[:, useful]
    idf = np.log(items / spread[useful]).astype(np.float32)
    return with_values(kept, kept.data * idf[kept.indices])
