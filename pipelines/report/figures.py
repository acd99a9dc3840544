"""The charts of the report, the Dagster UI and `recsys export`."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from pipelines.report.drawing import COLOURS, INK, Chart, Line, draw_lines, short
from pipelines.report.labels import measure
from pipelines.warehouse.database import Database

_K_LABEL = "List length, K"
# More lines would not be legible, so each family's best come first. The tables hold them all.
_DRAWN = """(
    select recommender, family, place from leaderboard
    order by row_number() over (partition by family order by place), place
    limit 8
)"""


def _lines(db: Database, relation: str, x: str, y: str, order: str = "") -> list[Line]:
    order = order or x
    rows = db.rows(
        f"select recommender, family, list({x} order by {order}), list({y} order by {order}) "
        f"from {relation} join {_DRAWN} using (recommender) "
        "group by recommender, family, place order by place"
    )
    return [Line(name, COLOURS[family], xs, ys) for name, family, xs, ys in rows]


def _by_k(view: str, column: str, label: str) -> Chart:
    def chart(db: Database, axes: Axes) -> None:
        draw_lines(axes, _lines(db, view, "k", column))
        axes.set(xlabel=_K_LABEL, ylabel=label)

    return chart


def leaderboard(db: Database, axes: Axes) -> None:
    rows = db.rows("select recommender, family, value, low, high from leaderboard order by place")
    names, families, values, lows, highs = zip(*rows, strict=True)
    places = range(len(rows))
    axes.figure.set_size_inches(4.9, 0.9 + 0.34 * len(rows) ** 0.93)  # type: ignore[union-attr]
    axes.barh(places, values, 0.66, color=[COLOURS[family] for family in families])
    axes.hlines(places, lows, highs, INK, linewidth=1)
    for place, value, high in zip(places, values, highs, strict=True):
        axes.annotate(f"{value:.4f}", (high or value, place), (5, -3), textcoords="offset points")
    axes.set_yticks(places, [short(name) for name in names], color=INK)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=f"{measure(db)}, with its 95% interval", ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlim(
        0, 1.18 * max(high or value for high, value in zip(highs, values, strict=True)) or 1
    )
    axes.xaxis.set_major_locator(MaxNLocator(5))


def jaccard_by_k(db: Database, axes: Axes) -> None:
    rows = db.rows(
        "select a, b, family_a, family_b, list(k order by k), list(jaccard order by k) "
        "from jaccard join leading_pairs using (a, b) where nth <= 5 "
        "group by a, b, family_a, family_b, nth order by nth"
    )
    lines = [
        Line(f"{short(a, 12)} x {short(b, 12)}", COLOURS[one] if one == other else INK, x, y)
        for a, b, one, other, x, y in rows
    ]
    draw_lines(axes, lines)
    axes.set(xlabel=_K_LABEL, ylabel="Jaccard")


def hits_by_k(nth: int) -> Chart:
    """Return the chart of exclusive and shared hits for one of the leading pairs."""

    def chart(db: Database, axes: Axes) -> None:
        (pair,) = db.records("from leading_pairs where nth = ?", nth)
        rows = db.records(
            "from intersection where a = ? and b = ? order by k", pair["a"], pair["b"]
        )
        bottom = [0] * len(rows)
        paler = "80" if pair["family_a"] == pair["family_b"] else ""
        for part, label, colour in [
            ("only_a", f"only {short(pair['a'], 14)}", COLOURS[pair["family_a"]]),
            ("shared", "both", "#c9cdd2"),
            ("only_b", f"only {short(pair['b'], 14)}", COLOURS[pair["family_b"]] + paler),
        ]:
            hits = [row[part] for row in rows]
            axes.bar([str(row["k"]) for row in rows], hits, 0.65, bottom, label=label, color=colour)
            bottom = [below + count for below, count in zip(bottom, hits, strict=True)]
        axes.set(xlabel=_K_LABEL, ylabel="Hits")
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.grid(axis="y")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, handlelength=1)

    return chart


def by_history(db: Database, axes: Axes) -> None:
    group = "if(shortest = longest, shortest::varchar, format('{}-{}', shortest, longest))"
    draw_lines(axes, _lines(db, "by_history", group, "value", "shortest"))
    axes.set(xlabel="Items in the user's history", ylabel=measure(db))


def by_item_band(db: Database, axes: Axes) -> None:
    order = "list_position(['cold', 'tail', 'head'], band)"
    draw_lines(axes, _lines(db, "by_item_band", "band", "recall", order))
    axes.set(xlabel="The hidden item's popularity", ylabel="Share found")


def curve(db: Database, axes: Axes) -> None:
    rows = db.records("from curve order by share")

    def column(name: str) -> list[Any]:
        return [row[name] for row in rows]

    density = column("users_per_item")
    low, high = (
        [row["content_value"] + (row[end] or 0) for row in rows] for end in ("low", "high")
    )
    axes.fill_between(density, low, high, color=COLOURS["collaborative"], alpha=0.15, linewidth=0)
    axes.set(xscale="log", xlabel="Users per item", ylabel=measure(db))
    families = ("collaborative", "content")
    draw_lines(
        axes, [Line(rows[0][it], COLOURS[it], density, column(f"{it}_value")) for it in families]
    )
    for crossing in db.values("from crossing"):
        axes.axvline(crossing, color=INK, linewidth=0.8, linestyle=":")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def ablation(db: Database, axes: Axes) -> None:
    """Draw the attributes of the best recommender that has an ablation."""
    rows = db.rows(
        "select variant_of, attribute, ablation.value from ablation "
        "join leaderboard on variant_of = leaderboard.recommender "
        "qualify place = min(place) over () order by ablation.value desc, attribute limit 12"
    )
    parents, attributes, values = zip(*rows, strict=True)
    bars = axes.barh(range(len(rows)), values, 0.66, color=COLOURS["content"])
    axes.bar_label(bars, fmt="%.4f", padding=4)
    axes.set_yticks(range(len(rows)), [short(name) for name in attributes], color=INK)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=f"{measure(db)} of {short(parents[0])}", xlim=(0, 1.2 * max(values) or 1))
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.invert_yaxis()


def trend(db: Database, axes: Axes) -> None:
    metric = db.value("select metric from primary_metric")
    draw_lines(
        axes, _lines(db, "history semi join primary_metric using (k)", "published_at", metric)
    )
    axes.set(xlabel="Published, UTC", ylabel=measure(db))


# Each chart's name, the chart, and a query that has rows if there is something to draw.
FIGURES: dict[str, tuple[Chart, str]] = {
    "leaderboard": (leaderboard, "from leaderboard"),
    "accuracy": (_by_k("lineup_accuracy", "map", "MAP"), "from cutoffs"),
    "coverage": (_by_k("lineup_coverage", "ccov", "Catalogue coverage, CCOV"), "from cutoffs"),
    "jaccard": (jaccard_by_k, "from leading_pairs"),
    "intersection": (hits_by_k(1), "from leading_pairs"),
    "intersection_2": (hits_by_k(2), "from leading_pairs where nth = 2"),
    "intersection_3": (hits_by_k(3), "from leading_pairs where nth = 3"),
    "by_history": (by_history, "from by_history group by recommender having count(*) > 1"),
    "by_item_band": (by_item_band, "from by_item_band group by recommender having count(*) > 1"),
    "curve": (curve, "from curve where share < 1"),
    "ablation": (ablation, "from ablation"),
    "trend": (trend, "from history having count(distinct publication) > 1"),
}


def available(db: Database, name: str) -> Chart | None:
    """Return a chart, if these results have something for it to show."""
    chart, rows = FIGURES[name]
    return chart if db.rows(f"select 1 {rows} limit 1") else None
