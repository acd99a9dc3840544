"""The tables and charts that set the data sets side by side."""

from matplotlib.figure import Figure

from pipelines.report.drawing import (
    COLOURS,
    INK,
    PALE,
    Chart,
    draw_rows,
    framed,
    plain_log,
    stack_bars,
)
from pipelines.report.paper import TABLES as PAPER_TABLES
from pipelines.report.paper import number
from pipelines.report.table_query import TableQuery
from pipelines.warehouse.database import Database

_WINNER = "coalesce(winning_family, 'not clear')"

TABLES = {
    "statistics": TableQuery(
        PAPER_TABLES["statistics"].title,
        PAPER_TABLES["statistics"].caption,
        f"""
        select replace(property, '_', ' ') as "Property", study, {number("ours")}
        from paper_statistics join studies using (study)
        order by nth, paper_statistics.rowid
        """,
        spread=True,
        names=(),
    ),
    "density": TableQuery(
        "The winning family against density",
        "Each family's best on items that are new to the user, as a mean over the seeds. A family "
        "wins if it is clearly ahead with every seed, by that seed's own test.",
        f"""
        select study as "Data set", mean_users_per_item as "Users per item", {_WINNER} as "Winner",
            measure as "Measure", collaborative_value as "Collab.", content_value as "Content"
        from density
        where collaborative_value is not null and content_value is not null
        """,
    ),
    "overlap": TableQuery(
        "Overlap and exclusive hits",
        "A is the best collaborative recommender and B the best content one, where a study has "
        "them. Jaccard is the items on both lists, over those on either. Means over the seeds.",
        """
        select study as "Data set", a || ', ' || b as "A, B", k as "K", jaccard as "Jaccard",
            round(only_a)::bigint as "Only A", round(shared)::bigint as "Both",
            round(only_b)::bigint as "Only B"
        from rivals join studies using (study)
        order by nth
        """,
    ),
}


def _density(db: Database, figure: Figure) -> None:
    rows = db.rows(
        f"select study, mean_users_per_item, ratio, lowest, highest, {_WINNER} "
        "from density where ratio > 0 order by mean_users_per_item"
    )
    studies, densities, ratios, lowest, highest, winners = zip(*rows, strict=True)
    colours = {name: COLOURS.get(name, COLOURS["baseline"]) for name in winners}
    axes = framed(figure, {f"winner: {name}": colour for name, colour in colours.items()})
    axes.axhline(1, color=INK, linewidth=0.8, linestyle=":")
    axes.vlines(densities, lowest, highest, INK, linewidth=1)
    axes.scatter(densities, ratios, color=[colours[name] for name in winners], s=40, zorder=3)
    middle = (densities[0] * densities[-1]) ** 0.5
    for nth, (study, density, ratio) in enumerate(zip(studies, densities, ratios, strict=True)):
        # Neighbours' labels go on opposite sides, and all run towards the middle.
        side = "right" if density > middle else "left"
        offset = 5 if side == "right" else -5, -15 if nth % 2 else 7
        axes.annotate(study, (density, ratio), offset, textcoords="offset points", ha=side)
    axes.set(xscale="log", xlabel="Users per item", xlim=(densities[0] / 2, densities[-1] * 2))
    axes.set(yscale="log", ylabel="Collaborative over content")
    axes.set_ylim(min(1, *ratios) / 2, max(1, *ratios) * 2)
    plain_log(axes.xaxis)
    plain_log(axes.yaxis)


def _overlap(db: Database, figure: Figure) -> None:
    rows = db.records(
        "select *, only_a + shared + only_b as hits from rivals join studies using (study) "
        "where hits > 0 order by nth"
    )
    key = {"only A": COLOURS["collaborative"], "both": PALE, "only B": COLOURS["content"]}
    axes = draw_rows(figure, [row["study"] for row in rows], key)
    parts = ("only_a", "shared", "only_b")
    stack_bars(axes, [[row[part] / row["hits"] for row in rows] for part in parts], key.values())
    axes.set(xlabel="Share of the pair's hits", xlim=(0, 1))
    axes.xaxis.set_major_formatter("{x:.0%}")


FIGURES = {
    "density": Chart(
        "The lead of collaborative filtering, by density", _density, "from density where ratio > 0"
    ),
    "overlap": Chart(
        "Exclusive and shared hits", _overlap, "from rivals where only_a + shared + only_b > 0"
    ),
}
