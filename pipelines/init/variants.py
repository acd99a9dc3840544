"""Catalogues with a row for each variant, of which only a product's first has its text."""

from pipelines.init import queries
from pipelines.init.content import text_columns
from pipelines.init.sample import Sample

_NEARLY_ALL = 0.9


def filling_query(sample: Sample, item: str) -> tuple[str, str] | None:
    """Return the column that names the product, and a query that fills in its variants."""
    partial = [name for name in sample.singles if sample.filled[name] < 1 and name != item]
    full = [name for name in sample.singles if sample.filled[name] == 1 and name != item]
    texts = [name for name in text_columns(sample, [item]) if name in partial]
    for text in sorted(texts, key=lambda name: -sample.filled[name]):
        for product in full:
            if _is_once_in_each(sample, text, product):
                shared = [name for name in partial if _is_only_beside(sample, name, text)]
                return product, queries.filling_variants(sample, product, shared)
    return None


def _is_once_in_each(sample: Sample, text: str, product: str) -> bool:
    """Return whether the rows that lack a text follow a first row of their product that has it."""
    rows = sample.rows
    products, followers, blanks = rows.db.rows(
        "select count(*) filter (is_led), sum(size - 1) filter (is_led), sum(size - texts) from ("
        f"select count(*) as size, count({rows.text(text)}) as texts, size > 1 and texts = 1 "
        f"and arg_min({rows.text(text)} is not null, rowid) as is_led "
        f"from {rows.sql} group by {rows.text(product)})"
    )[0]
    return bool(products > 1 and followers >= _NEARLY_ALL * blanks)


def _is_only_beside(sample: Sample, name: str, text: str) -> bool:
    rows = sample.rows
    elsewhere = f"where {rows.text(name)} is not null and {rows.text(text)} is null limit 1"
    return not sample.select("1", elsewhere)
