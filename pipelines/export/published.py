"""Exports that read the newest results."""

from difflib import get_close_matches

import polars as pl

from pipelines.export.output import Output
from pipelines.report.grid import Grid
from pipelines.report.labels import is_generated, protocol
from pipelines.report.latex import latex
from pipelines.report.table_query import TableQuery
from pipelines.report.tables import TABLES
from pipelines.warehouse.database import UNKNOWN_NAME, Database, identifier, literal
from pipelines.warehouse.provenance import FORMAT_VERSION
from recsys.errors import Problem
from recsys.settings import quoted, require_offered

_KINDS = ("lists", "live", "splits", "tables", "figures")
_LATEX_ROWS = 500
# Version 1 measured only the named recommenders in full.
_FROM_VERSION_1 = """
    create temp view lineup_accuracy as from accuracy;
    create temp view lineup_coverage as from coverage;
"""


def export_published(db: Database, what: str, recommender: str | None, output: Output) -> list[str]:
    """Return the tables or figures that were left out, as the results are older than they are."""
    if what not in ("tables", "figures"):
        _relation(db, "recommendations" if what == "lists" else what, recommender, output)
        return []
    version = db.value("select format_version from about")
    if version == 1:
        db.run(_FROM_VERSION_1)
    names, write = (TABLES, _table) if what == "tables" else (_figure_names(), _figure)
    left_out = []
    for name in names:
        try:
            write(db, name, output)
        except UNKNOWN_NAME:
            if version == FORMAT_VERSION:
                raise
            left_out.append(name)
    return left_out


def _relation(db: Database, name: str, recommender: str | None, output: Output) -> None:
    if name not in (names := [*db.values("show tables"), *_KINDS]):
        guesses = get_close_matches(name.lower(), names, n=1)
        advice = f'did you mean "{guesses[0]}"?' if guesses else f"choose from {quoted(_KINDS)}."
        raise Problem(f'unknown export "{name}"; {advice} `recsys sql STUDY` lists the relations')
    columns, query = db.columns(name), f"from {identifier(name)}"
    if recommender is not None:
        require_offered("recommender", recommender, db.values("select recommender from lineup"))
        if "recommender" not in columns:
            raise Problem(f"{name} has no column recommender; leave --recommender out")
        query += f" where recommender = {literal(recommender)}"
    if name == "recommendations":
        query += " order by recommender, fold, user_id, rank"
    if output.format == "latex" and db.value(f"select count(*) from ({query})") <= _LATEX_ROWS:
        about = db.value(
            "select table_comment from information_schema.tables where table_name = ?", name
        )
        _grid(db, TableQuery(name, about or "", query, names=()).grid(db), output)
    else:
        output.rows(db, query)


def _grid(db: Database, grid: Grid, output: Output) -> None:
    if output.format == "latex":
        study, note = db.rows("select study, coalesce(note, '') from about")[0]
        output.content(latex(grid, f"{study}: {protocol(db)} {note}".strip()).encode())
        return
    values = [[cell.value for cell in row] for row in grid.rows]
    frame = pl.DataFrame(values, grid.header, orient="row", infer_schema_length=None)
    with db.viewing(frame.cast({pl.Null: pl.String})) as rows:  # DuckDB rejects Arrow's null type
        output.rows(db, f"from {rows}")


def _table(db: Database, name: str, output: Output) -> None:
    formats = [output.asked_format] if output.asked_format else ["latex", "csv"]
    if (grid := TABLES[name].grid(db)).rows:
        for file_format in formats:
            _grid(db, grid, output.inside(name, file_format))


def _figure_names() -> list[str]:
    from pipelines.report.figures import FIGURES  # matplotlib is slow to import

    return list(FIGURES)


def _figure(db: Database, name: str, output: Output) -> None:
    from pipelines.report.drawing import image
    from pipelines.report.figures import available

    if chart := available(db, name):
        study, note = db.rows("select study, coalesce(note, '') from about")[0]
        data = f"{study}, generated data" if is_generated(note) else study
        for kind in ("svg", "pdf"):
            output.inside(name, kind).content(image(chart, db, kind, f"{chart.title}: {data}"))
