"""The paper's charts: a measure by K."""

from matplotlib.axes import Axes

from pipelines.report.drawing import COLOURS, INK, Chart, Line, draw_lines, short
from pipelines.warehouse.database import Database

_LINES, _PAIRS = 8, 6  # more would not be legible; the tables hold them all
# The named recommenders, each family's best first.
_RANKED = """
    select recommender, family,
        row_number() over (order by baseline, nth, map desc, position) as place
    from (
        select *, family = 'baseline' and algorithm != 'popular' as baseline,
            rank() over (partition by family order by map desc, position) as nth
        from accuracy join recommenders using (recommender) semi join primary_metric using (k)
        where variant_of is null
    )
"""
PAIRS = f"""
    with ranked as ({_RANKED})
    select one.recommender as a, other.recommender as b, one.family, other.family
    from ranked as one join ranked as other on one.place < other.place
    order by
        list_has_any([one.family, other.family], ['baseline', 'hybrid']), other.place, one.place
    limit {_PAIRS}
"""


def _by_k(view: str, column: str, label: str) -> Chart:
    def chart(db: Database, axes: Axes) -> None:
        rows = db.rows(
            f"select recommender, family, list(k order by k), list({column} order by k) "
            f"from {view} join ({_RANKED}) using (recommender) "
            f"group by recommender, family, place order by place limit {_LINES}"
        )
        draw_lines(axes, [Line(name, COLOURS[family], x, y) for name, family, x, y in rows])
        axes.set(xlabel="List length, K", ylabel=label)

    return chart


def jaccard_by_k(db: Database, axes: Axes) -> None:
    query = "select list(k order by k), list(jaccard order by k) from jaccard where a = ? and b = ?"
    lines = [
        Line(f"{a} x {b}", COLOURS[one] if one == other else INK, *db.rows(query, a, b)[0])
        for a, b, one, other in db.rows(PAIRS)
    ]
    draw_lines(axes, lines)
    axes.set(xlabel="List length, K", ylabel="Jaccard")


def hits_by_k(a: str, b: str, family_a: str, family_b: str) -> Chart:
    """Return the chart of a pair's exclusive and shared hits."""

    def chart(db: Database, axes: Axes) -> None:
        rows = db.rows(
            "select k::varchar, only_a, shared, only_b from intersection "
            "where a = ? and b = ? order by intersection.k",
            a,
            b,
        )
        cutoffs, *parts = zip(*rows, strict=True)
        looks = [
            (f"only {short(a)}", COLOURS[family_a]),
            ("both", "#c9cdd2"),
            (f"only {short(b)}", COLOURS[family_b] + ("80" if family_a == family_b else "")),
        ]
        bottom = [0] * len(cutoffs)
        for (label, colour), hits in zip(looks, parts, strict=True):
            axes.bar(cutoffs, hits, 0.65, bottom, label=label, color=colour)
            bottom = [below + count for below, count in zip(bottom, hits, strict=True)]
        axes.set(xlabel="List length, K", ylabel="Hits")
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.grid(axis="y")
        axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=3, columnspacing=1, handlelength=1
        )

    return chart


def leading_hits(db: Database, axes: Axes) -> None:
    for pair in db.rows(PAIRS)[:1]:
        hits_by_k(*pair)(db, axes)


CHARTS: dict[str, Chart] = {
    "accuracy": _by_k("accuracy", "map", "MAP"),
    "coverage": _by_k("coverage", "ccov", "Catalogue coverage, CCOV"),
    "jaccard": jaccard_by_k,
    "intersection": leading_hits,
}
"""The chart of each metric view."""
