"""report.html: one file that opens offline."""

from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipelines.report.drawing import data_uri
from pipelines.report.figures import CHARTS, PAIRS, hits_by_k
from pipelines.report.headline import cell
from pipelines.warehouse.database import Database


def page(db: Database) -> str:
    figures = db.records(
        "from accuracy join coverage using (recommender, k) join recommenders using (recommender) "
        "order by position, k"
    )
    named = [row for row in figures if row["variant_of"] is None]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters.update(cell=cell, data_uri=lambda chart: data_uri(chart, db))
    return environment.get_template("page.html").render(
        about=db.records("from about")[0],
        warnings=db.values("select warning from warnings"),
        stats=db.records("from dataset_stats")[0],
        cutoffs=db.values("select k from cutoffs order by k"),
        named=_by_recommender(named),
        content=_by_recommender([row for row in figures if row["attributes"]]),
        map_chart=CHARTS["accuracy"],
        jaccard_chart=CHARTS["jaccard"],
        hit_charts=[hits_by_k(*pair) for pair in db.rows(PAIRS)],
    )


def _by_recommender(rows: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    return [list(own) for _, own in groupby(rows, key=lambda row: row["recommender"])]
