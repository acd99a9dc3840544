"""The few lines that `recsys run` prints."""

from collections.abc import Sequence

from pipelines.warehouse.database import Database

_PAIRS_SHOWN = 6


def headline(db: Database) -> str:
    k = db.value("select min(k) from cutoffs")
    study, note = db.rows("select study, note from about")[0]
    users, items, activities = db.rows("select users, items, activities from dataset_stats")[0]
    tested = db.value("select count(distinct user_code) from test_users")
    figures = db.rows(
        """
        select recommender, map, ndcg, hit_rate, ucov, ccov
        from accuracy join coverage using (recommender, k) join recommenders using (recommender)
        where k = ? and variant_of is null
        order by map desc, position
        """,
        k,
    )
    pairs = db.rows(
        """
        select a || ' x ' || b, jaccard, only_a, shared, only_b
        from jaccard join intersection using (a, b, k)
        join recommenders as one on a = one.recommender
        join recommenders as other on b = other.recommender
        where k = ? and one.position < other.position
        order by other.position, one.position
        limit ?
        """,
        k,
        _PAIRS_SHOWN,
    )
    counts = f"{users:,} users, {items:,} items, {activities:,} activities, {tested:,} test users"
    paragraphs = [
        "\n".join(filter(None, [f"{study}: {counts}", note])),
        _table([f"At K = {k}", "MAP", "nDCG", "hit rate", "UCOV", "CCOV"], figures),
        _table(["A x B", "Jaccard", "hits: only A", "shared", "only B"], pairs) if pairs else "",
        *(f"Warning: {warning}." for warning in db.values("select warning from warnings")),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.4f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, *([cell(value) for value in row] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, values, widths)]) for name, *values in lines
    )
