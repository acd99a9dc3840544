"""report.html: one file that opens offline."""

from base64 import b64encode
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipelines.report import charts
from pipelines.report.headline import cell
from pipelines.warehouse.database import Database

_PAIRS_DRAWN = 10
_PAIRS = """
    select * exclude (one, other)
    from jaccard join intersection using (a, b, k)
    join (select recommender as a, position as one from recommenders) using (a)
    join (select recommender as b, position as other from recommenders) using (b)
    where one < other
    order by other, one, k
"""


def page(db: Database) -> str:
    figures = db.records(
        "from accuracy join coverage using (recommender, k) join recommenders using (recommender) "
        "order by position, k"
    )
    named = [row for row in figures if row["variant_of"] is None]
    pairs = [list(rows) for _, rows in groupby(db.records(_PAIRS), lambda it: (it["a"], it["b"]))]
    drawn = pairs[:_PAIRS_DRAWN]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters.update(cell=cell, data_uri=_data_uri)
    return environment.get_template("page.html").render(
        about=db.records("from about")[0],
        warnings=db.values("select warning from warnings"),
        stats=db.records("from dataset_stats")[0],
        cutoffs=db.values("select k from cutoffs order by k"),
        named=_by_recommender(named),
        content=_by_recommender([row for row in figures if row["attributes"]]),
        pairs_left_out=len(pairs) - len(drawn),
        map_chart=charts.lines_by_k(
            ((it["recommender"], it["k"], it["map"]) for it in named), "MAP"
        ),
        jaccard_chart=drawn
        and charts.lines_by_k(
            ((f"{it['a']} x {it['b']}", it["k"], it["jaccard"]) for rows in drawn for it in rows),
            "Jaccard",
        ),
        hit_charts=[
            charts.hits_by_k(
                rows[0]["a"],
                rows[0]["b"],
                ((it["k"], it["only_a"], it["shared"], it["only_b"]) for it in rows),
            )
            for rows in drawn
        ],
    )


def _by_recommender(rows: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    return [list(own) for _, own in groupby(rows, key=lambda row: row["recommender"])]


def _data_uri(svg: str) -> str:
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
