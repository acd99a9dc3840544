"""Text to weighted terms: the paper's bag of words."""

import html
import unicodedata
from collections.abc import Callable, Collection
from functools import partial
from typing import Literal, TypeAlias, get_args

import numpy as np
import polars as pl

from recsys.matrices import Csr, from_rows, row_sums, scaled

Weighting: TypeAlias = Literal["tf-idf", "sublinear", "bm25"]
WEIGHTINGS = get_args(Weighting)
_K1, _B = 1.2, 0.75  # BM25's usual constants

# Chinese and Japanese put no spaces between words, so each ideograph counts as one.
_TOKEN = r"\p{Han}|[\w--\p{Han}]{2,}"
# A letter of these scripts is only a sound, and there are no spaces, so pairs stand in for words.
_UNSPACED = (
    r"[\p{L}&&[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}\u30fc"
    r"\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Tai_Viet}\p{Javanese}\p{Balinese}\p{Yi}]]"
)
_LETTER = _UNSPACED + r"\p{M}*"  # with its vowel signs and tone marks
_PAIR = rf"{_LETTER}{_LETTER}|{_UNSPACED}\p{{M}}+|\p{{Han}}|[\w--\p{{Han}}--{_UNSPACED}]{{2,}}"
_MARKUP = (
    r"(?is)<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>"
    r"""|</?[a-z][a-z0-9:]*(\s+[\w:-]+\s*=\s*("[^"]*"|'[^']*'|[^\s<>]+)|\s+[\w:-]+)*\s*/?>"""
)
_DECOMPOSED = r"[\p{M}\u1100-\u11ff]"  # accents, and Korean letters, that stand apart
_TEXT = pl.col("text")
_ENTITY = r"&#?\w{2,31};"
_OTHER_WIDTH = r"[\uff01-\uffee]"  # half-width kana, and full-width Latin letters and digits

_ALL_SHORT = r"^ *[^ |;,]{0,5}( *[|;,] *[^ |;,]{0,5})* *$"  # "3", "s, m, xl"
_CAPITALS = r"(^|[|;]) *[A-Z]{1,3}[+#-]* *([|;]|$)"  # "Finance|IT"
_CODE_LETTERS = 3  # a longer stop word is a word, and no code
_CODE_LIST_BYTES = 200  # spares prose from being searched
_YES = ("1", "1.0", "true", "t", "yes", "y")
_NO = ("0", "0.0", "false", "f", "no", "n")
_MISSING = ("", "-", "?", "n/a", "na", "nan", "none", "null", "unknown")
_FLAG_BYTES = 16  # spares prose from being lower-cased


def english_stop_words() -> frozenset[str]:
    from recsys.scikit import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


def plain_text(texts: pl.Series) -> pl.Series:
    """Drop HTML's tags and spell out its entities, and write each letter in one way."""
    texts = _respelled(texts, _ENTITY, html.unescape)
    texts = _amended(texts, texts.str.contains("<"), _without_markup)
    beyond_ascii = texts.str.len_bytes() > texts.str.len_chars()
    return _amended(texts, beyond_ascii, _normalised)


def _without_markup(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_MARKUP, " ")


def _normalised(texts: pl.Series) -> pl.Series:
    texts = _respelled(texts, _OTHER_WIDTH, partial(unicodedata.normalize, "NFKC"))
    return _amended(texts, texts.str.contains(_DECOMPOSED), lambda some: some.str.normalize("NFC"))


def _amended(
    texts: pl.Series, needing: pl.Series, amend: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    """Amend only the texts with a sign of needing it, which are usually few."""
    rows = needing.arg_true()
    return texts.clone().scatter(rows, amend(texts.gather(rows))) if len(rows) else texts


def _respelled(texts: pl.Series, pattern: str, spell: Callable[[str], str]) -> pl.Series:
    def amend(some: pl.Series) -> pl.Series:
        matches = some.str.extract_all(pattern).explode().unique().to_list()
        return some.str.replace_many(matches, [spell(match) for match in matches])

    return _amended(texts, texts.str.contains(pattern), amend)


def count_terms(texts: pl.Series, stop_words: Collection[str]) -> Csr:
    """Count lower-cased words: texts x terms, with the terms in alphabetical order."""
    words, counts = _count(texts, " ", _TEXT.str.to_lowercase().str.extract_all(_TOKEN), stop_words)
    if words.str.contains(_UNSPACED).any():
        # Writing each letter twice turns "abc" into "a ab bc c", as matches cannot overlap.
        pairs = _TEXT.str.replace_all(_LETTER, "$0 $0").str.extract_all(_PAIR)
        counts = _matrix(_postings(words, pairs).sort("term"), len(words)) @ counts
    return counts.T.tocsr()


def count_values(texts: pl.Series) -> Csr:
    """Count whole values, such as names, which | or ; keep apart."""
    values = _TEXT.str.to_lowercase().str.replace_all(r"\s+", " ")
    _, counts = _count(texts, "|", values.str.extract_all(r"[^; ]([^;]*[^; ])?"), ())
    return counts.T.tocsr()


def count_codes(texts: pl.Series, stop_words: Collection[str]) -> Csr:
    """Count the short values in which `count_terms` finds nothing, such as 3, A+ and US.

    Among longer values it takes capitals to mark a code: the tags "of" and "a" are stray words.
    """
    term = pl.col("term")
    is_stop_word = term.is_in([word.lower() for word in stop_words if len(word) <= _CODE_LETTERS])
    is_wordless = ~term.str.contains(_TOKEN) & term.str.contains(r"[\w\p{S}]")
    values = (
        pl.LazyFrame({"text": texts})
        .with_row_index("row")
        .filter(_TEXT.str.len_bytes() <= _CODE_LIST_BYTES)
        .filter(_TEXT.str.contains(f"{_ALL_SHORT}|{_CAPITALS}"))
        .select("row", term=_TEXT.str.to_lowercase().str.replace_all("[;,]", "|").str.split("|"))
        .explode("term")
        .with_columns(term.str.strip_chars())
        .group_by("term")
        .agg("row")
        .collect()
    )
    codes = values.filter(is_stop_word | is_wordless, ~term.is_in(_MISSING)).sort("term")
    return _matrix(codes, len(texts)).T.tocsr()


def is_missing(texts: pl.Series) -> pl.Series:
    """Mark the blanks, and what people write in their place, such as n/a."""
    return texts.fill_null("").str.strip_chars().str.to_lowercase().is_in(_MISSING)


def count_flag(texts: pl.Series) -> Csr | None:
    """Return one column that marks each yes, or None unless every text is a yes, a no or missing.

    A no is not a term: it would make nearly every two items alike, for what they both lack.
    """
    if (texts.str.len_bytes() > _FLAG_BYTES).any():
        return None
    answers = texts.fill_null("").str.strip_chars().str.to_lowercase()
    if not answers.is_in([*_YES, *_NO, *_MISSING]).all():
        return None
    return Csr(answers.is_in(_YES).to_numpy()[:, None], dtype=np.float32)


def _count(
    texts: pl.Series, separator: str, terms: pl.Expr, stop_words: Collection[str]
) -> tuple[pl.Series, Csr]:
    """Return the terms, and their counts as terms x texts.

    It splits plainly first, so that the slow pattern reads each distinct piece only once.
    """
    pieces = _postings(texts, _TEXT.str.split(separator))
    found = _postings(pieces["term"], terms)
    found = found.filter(~pl.col("term").is_in([word.lower() for word in stop_words])).sort("term")
    return found["term"], _matrix(found, pieces.height) @ _matrix(pieces, len(texts))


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
