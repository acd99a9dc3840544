"""The charts of the report, the Dagster UI and `recsys export`."""

from dataclasses import replace
from itertools import pairwise

from matplotlib.figure import Figure

from pipelines.report import paper
from pipelines.report.drawing import (
    AMBER,
    COLOURS,
    INK,
    PALE,
    Chart,
    Series,
    draw_groups,
    draw_lines,
    draw_rows,
    label_publications,
    plain_log,
    stack_bars,
)
from pipelines.report.experiment_chart import ESTIMATE
from pipelines.report.labels import measure
from pipelines.report.tables import BAND, BAND_ORDER, HISTORY
from pipelines.warehouse.database import Database, identifier
from pipelines.words import DisplayNames

_K_LABEL = "List length, K"
# One line a family, so that no two share a colour. The tables hold the rest.
_BEST = """(
    select recommender, family, place from leaderboard
    qualify place = min(place) over (partition by family)
)"""
_LEADING = "(select nth, a, b, family_a, family_b from leading_pairs where nth <= 3)"
_PAIR_COLOURS = (INK, COLOURS["other"], AMBER)


def _series(db: Database, who: str, relation: str, x: str, y: str, order: str = "") -> list[Series]:
    """`who` has a recommender, its family and its place."""
    order, named = order or x, DisplayNames(db)
    rows = db.rows(
        f"select recommender, family, list({x} order by {order}), list({y} order by {order}) "
        f"from {relation} join {who} using (recommender) "
        "group by recommender, family, place order by place"
    )
    found: list[Series] = []
    for name, family, xs, ys in rows:
        is_taken = any(other.colour == COLOURS[family] for other in found)
        label = name if name == family else f"{named(name)} ({family})"
        found.append(Series(label, AMBER if is_taken else COLOURS[family], xs, ys))
    return found


def _by_k(title: str, who: str, view: str, column: str, label: str) -> Chart:
    def draw(db: Database, figure: Figure) -> None:
        draw_lines(figure, _series(db, who, view, "k", column)).set(xlabel=_K_LABEL, ylabel=label)

    return Chart(title, draw, f"from {who}")


def _leaderboard(db: Database, figure: Figure) -> None:
    rows = db.rows(
        "select recommender, family, value, low, coalesce(high, value) from leaderboard "
        "order by place"
    )
    names, families, values, lows, highs = zip(*rows, strict=True)
    key = {family: COLOURS[family] for family in COLOURS if family in families}
    axes, places = draw_rows(figure, list(map(DisplayNames(db), names)), key), range(len(rows))
    axes.barh(places, values, 0.66, color=[COLOURS[family] for family in families])
    axes.hlines(places, lows, highs, INK, linewidth=1)
    for place, value, high in zip(places, values, highs, strict=True):
        axes.annotate(f"{value:.4f}", (high, place), (4, -3.5), textcoords="offset points")
    axes.set(xlabel=f"{measure(db)}, with its 95% interval", xlim=(0, 1.25 * max(highs) or 1))


def _jaccard(title: str, pairs: str) -> Chart:
    def draw(db: Database, figure: Figure) -> None:
        named = DisplayNames(db)
        rows = db.rows(
            "select a, b, list(k order by k), list(jaccard order by k) "
            f"from jaccard join {pairs} using (a, b) group by a, b, nth order by nth"
        )
        lines = [
            Series(f"{named(a)} and {named(b)}", colour, x, y)
            for (a, b, x, y), colour in zip(rows, _PAIR_COLOURS, strict=False)
        ]
        draw_lines(figure, lines).set(xlabel=_K_LABEL, ylabel="Overlap, Jaccard")

    return Chart(title, draw, f"from {pairs}")


def _hits(title: str, pairs: str, nth: int) -> Chart:
    pair = f"from {pairs} where nth = {nth}"

    def draw(db: Database, figure: Figure) -> None:
        named = DisplayNames(db)
        a, b, family_a, family_b = db.rows(f"select a, b, family_a, family_b {pair}")[0]
        rows = db.records("from intersection where a = ? and b = ? order by k", a, b)
        key = {
            f"only {named(a)}": COLOURS[family_a],
            "both": PALE,
            f"only {named(b)}": AMBER if family_a == family_b else COLOURS[family_b],
        }
        axes = draw_rows(figure, [f"K = {row['k']}" for row in rows], key)
        parts = [[row[part] for row in rows] for part in ("only_a", "shared", "only_b")]
        stack_bars(axes, parts, key.values())
        axes.set(xlabel="Hits", xlim=(0, max(3, 1.02 * axes.dataLim.x1)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(axis="x")

    return Chart(title, draw, pair)


def _by_history(db: Database, figure: Figure) -> None:
    bars = _series(db, _BEST, "by_history", HISTORY, "value", "shortest")
    draw_groups(figure, bars).set(xlabel="Items in the user's history", ylabel=measure(db))


def _by_item_band(db: Database, figure: Figure) -> None:
    bars = _series(db, _BEST, "by_item_band", BAND, "recall", BAND_ORDER)
    draw_groups(figure, bars).set(xlabel="The hidden item", ylabel="Share found")


def _curve(db: Database, figure: Figure) -> None:
    points = db.records("from curve order by share")
    density = [point["users_per_item"] for point in points]
    lines = []
    for family in ("collaborative", "content"):
        values = [point[f"{family}_value"] for point in points]
        lines.append(Series(f"{points[0][family]} ({family})", COLOURS[family], density, values))
    axes, content = draw_lines(figure, lines), lines[1].y
    # The interval is that of the lead over content.
    low = [point["content_value"] + (point["low"] or 0) for point in points]
    high = [point["content_value"] + (point["high"] or 0) for point in points]
    axes.fill_between(density, low, high, color=COLOURS["collaborative"], alpha=0.15, linewidth=0)
    axes.set(xscale="log", xlabel="Users per item", ylabel=measure(db))
    axes.set_ylim(0, 1.05 * max(*high, *content) or 1)
    plain_log(axes.xaxis)


def _ablation(db: Database, figure: Figure) -> None:
    """Draw the attributes of the best recommender that has an ablation."""
    rows = db.rows(
        "select variant_of, leaderboard.value, attribute, ablation.value from ablation "
        "join leaderboard on variant_of = leaderboard.recommender "
        "qualify place = min(place) over () order by ablation.value desc, attribute"
    )
    whole, with_all = rows[0][:2]
    _, _, attributes, values = zip(*rows, strict=True)
    axes = draw_rows(figure, ["All attributes", *attributes], {whole: COLOURS["content"]})
    bars = axes.barh(range(len(rows) + 1), [with_all, *values], 0.66, color=COLOURS["content"])
    axes.bar_label(bars, fmt="%.4f", padding=4)
    axes.set(xlabel=measure(db), xlim=(0, 1.3 * max(with_all, *values) or 1))


def _trend(db: Database, figure: Figure) -> None:
    """Lines break where the set-up changed, as the figures on either side do not compare."""
    metric = identifier(db.value("select metric from primary_metric"))
    setup = "setup" if "setup" in db.columns("history") else "null"  # version 1 has none
    publications = db.rows(
        f"select distinct published_at, {setup}, publication from history order by 3"
    )
    breaks = [
        earlier + (later - earlier) / 2
        for (earlier, was, _), (later, now, _) in pairwise(publications)
        if was != now
    ]
    rows, lines = "history semi join primary_metric using (k)", []
    for line in _series(db, _BEST, rows, "published_at", f"coalesce({metric}, 'nan')"):
        points = [*zip(line.x, line.y, strict=True), *((when, float("nan")) for when in breaks)]
        times, values = zip(*sorted(points), strict=True)
        lines.append(replace(line, x=times, y=values))
    axes = draw_lines(figure, lines)
    for when in breaks:
        axes.axvline(when, color=INK, linewidth=0.8, linestyle=":")
    axes.set(ylabel=measure(db))
    label_publications(axes)


FIGURES: dict[str, Chart] = {
    "leaderboard": Chart("Every recommender", _leaderboard, "from leaderboard"),
    "accuracy": _by_k("Accuracy of each family's best", _BEST, "lineup_accuracy", "map", "MAP"),
    "coverage": _by_k("Coverage of each family's best", _BEST, "lineup_coverage", "ccov", "CCOV"),
    "jaccard": _jaccard("Overlap of the lists", _LEADING),
    "intersection": _hits("Exclusive and shared hits", _LEADING, 1),
    "by_history": Chart(
        "Each family's best, by history",
        _by_history,
        "from by_history group by recommender having count(*) > 1",
    ),
    "by_item_band": Chart(
        "Each family's best, by popularity",
        _by_item_band,
        "from by_item_band group by recommender having count(*) > 1",
    ),
    "curve": Chart("Each family's best, on fewer users", _curve, "from curve where share < 1"),
    "ablation": Chart("Each attribute alone", _ablation, "from ablation"),
    "trend": Chart(
        "Each family's best, over the refreshes",
        _trend,
        "from history having count(distinct publication) > 1",
        needs="history",
    ),
    "experiment": ESTIMATE,
    "paper_map": _by_k("MAP of SUP, UPA and CF (Figure 1)", paper.TRIO, "accuracy", "map", "MAP"),
    "paper_jaccard": _jaccard("Similarity of the lists (Figure 3)", paper.PAIRS),
    "paper_sup_cf": _hits("Hits of SUP x CF (Figure 5a)", paper.PAIRS, 1),
    "paper_upa_cf": _hits("Hits of UPA x CF (Figure 5b)", paper.PAIRS, 2),
    "paper_sup_upa": _hits("Hits of SUP x UPA (Figure 5c)", paper.PAIRS, 3),
}


def available(db: Database, name: str) -> Chart | None:
    """Return a chart, if these results have something for it to show."""
    chart = FIGURES[name]
    return chart if chart.has_rows(db) else None
