"""A column of numbers as terms: overlapping bands, which near values share."""

import numpy as np
import polars as pl
from scipy import sparse

from recsys.matrices import Csr, Floats, from_rows, one_hot
from recsys.text import is_missing

_BANDS = (4, 16)  # how many bands of equal population span the values: wide ones, and narrow
_BESIDE_EXACT = 0.5  # a band's count where numbers may be ids, whose neighbours mean nothing

_LEAST_NUMBERS = 0.8  # of the values that are not missing
_MOST_CODE_LISTS = 0.01
_NUMBER_BYTES = 32  # spares prose from being searched
_CODE_LIST = r"^\d+([ ,;|]+\d+)+$"
_CURRENCY = r"\s?([a-z]{0,2}\p{Sc}|\b(usd|eur|gbp|chf|jpy|inr|rs\.?))\s?"
_UNIT = r"\d(\s?([a-z]{1,7}\.?|%))$"
_POINT = r"^[+-]?((\d{1,15}|[1-9]\d{0,2}(,\d\d)*([,']\d{3})+)(\.\d*)?|\.\d+)(e[+-]\d\d?)?$"


def read_numbers(texts: pl.Series) -> Floats | None:
    """Return each text's number or NaN. Return None unless this is a column of numbers."""
    if (texts.str.len_bytes() > _NUMBER_BYTES).sum() > (1 - _LEAST_NUMBERS) * len(texts):
        return None
    numbers = _parsed(_bare(texts))
    given = int((~is_missing(texts)).sum())
    code_lists = texts.filter(numbers.is_null()).str.contains(_CODE_LIST).sum()
    if numbers.count() <= _LEAST_NUMBERS * given or code_lists > _MOST_CODE_LISTS * given:
        return None
    return numbers.to_numpy()


def _bare(texts: pl.Series) -> pl.Series:
    """Drop any currency, and the commonest unit only: 500 g cannot be ranked against 2 kg."""
    texts = texts.str.strip_chars().str.to_lowercase().str.replace(_CURRENCY, "")
    units = texts.str.extract(_UNIT).str.strip_chars().drop_nulls()
    if len(units):
        texts = texts.str.strip_suffix(units.mode().sort()[0]).str.strip_chars()
    # A plain space groups thousands only before decimals, as "12 407" may be two codes.
    texts = texts.str.replace(r"^(-?\d{1,3}) (\d{3}[.,]\d+)$", "$1'$2")
    return texts.str.replace_many(["\u00a0", "\u202f", "\u2212"], ["'", "'", "-"])


def _parsed(texts: pl.Series) -> pl.Series:
    """The decimal mark that reads more of the column settles a value such as 1,299."""
    point = _with_point(texts)
    comma = _with_point(texts.str.replace_many([",", "."], [".", ","]))
    return comma.fill_null(point) if comma.count() > point.count() else point.fill_null(comma)


def _with_point(texts: pl.Series) -> pl.Series:
    return texts.str.extract(_POINT, 0).str.replace_all("[,']", "").cast(pl.Float64)


def count_bands(numbers: Floats) -> Csr:
    """Return numbers x terms. A NaN has none.

    Bands go by rank, so neither the unit nor an outlier matters. Each width is laid out twice,
    half a band apart, so that two near values on either side of an edge still share a band.
    """
    is_known = ~np.isnan(numbers)
    values, which, repeats = np.unique(numbers[is_known], return_inverse=True, return_counts=True)
    quantiles = (repeats.cumsum() - repeats / 2) / len(which)
    layouts = [
        one_hot((quantiles * count + shift).astype(int), count + 1)
        for count in _BANDS
        for shift in (0, 0.5)
    ]
    terms = sparse.hstack(layouts, "csr")
    if (values == values.round()).all():
        exact = one_hot(np.arange(len(values)), len(values))
        terms = sparse.hstack([terms * _BESIDE_EXACT, exact], "csr")
    terms = terms[which]
    lengths = np.zeros(len(numbers), int)
    lengths[is_known] = np.diff(terms.indptr)
    return from_rows(lengths, terms.indices, terms.data, terms.shape[1])
