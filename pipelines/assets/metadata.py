"""What the Dagster UI shows about a step."""

import json
import re
from typing import Any

import dagster as dg

from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database
from pipelines.warehouse.step import Step

_PREVIEW_ROWS, _METRIC_ROWS, _CELL_CHARACTERS = 5, 200, 200
# The column of each metric view that is given as single numbers, which Dagster plots over time.
_PLOTTED = {"accuracy": "map", "coverage": "ccov", "jaccard": "jaccard", "intersection": "shared"}


def markdown(text: str) -> str:
    """Keep text, which may hold the user's column names, from being read as markup."""
    return re.sub(r"([\\`*\[\]<>])", r"\\\1", " ".join(text.split()))


def code_block(text: str, language: str = "") -> dg.MarkdownMetadataValue:
    """The fence is longer than any run of backticks in the text, so nothing can close it."""
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return dg.MetadataValue.md(f"{fence}{language}\n{text}\n{fence}")


def definition_metadata(step: Step) -> dict[str, Any]:
    if step.language == "json":
        return {"settings": dg.MetadataValue.json(json.loads(step.definition))}
    return {"sql": code_block(step.definition, "sql")}


def check_results(build: Build, name: str) -> list[dg.AssetCheckResult]:
    return [
        dg.AssetCheckResult(
            check_name=check.name,
            passed=not build.problems(check),
            description="; ".join(build.problems(check)) or None,
            severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        )
        for check in build.plan.checks_on(name)
    ]


def step_metadata(build: Build, name: str) -> dict[str, Any]:
    from pipelines.report.drawing import data_uri  # matplotlib is slow to import
    from pipelines.report.figures import FIGURES, available

    step, db = build.plan.steps[name], build.db
    found: dict[str, Any] = {"rebuilt": not build.ensure(name).reused}
    if step.kind == "macro":
        return found
    if name in FIGURES:
        for needed in ("leading_pairs", "crossing" if name == "curve" else "leaderboard"):
            build.ensure(needed)  # they decide what is drawn
        if chart := available(db, name):
            found["chart"] = dg.MetadataValue.md(f"![{name}]({data_uri(chart, db, 'png')})")
    if name in _PLOTTED:
        found |= _numbers(db, name)
    if name == "verdict":
        answer, reasons = db.rows("select answer, reasons from verdict")[0]
        found |= {"answer": answer, "reasons": " ".join(reasons)}
    columns = [
        dg.TableColumn(column, kind, markdown(step.columns.get(column, "")))
        for column, kind in db.columns(name).items()
    ]
    return found | {
        "dagster/row_count": db.value(f"select count(*) from {name}"),
        "dagster/column_schema": dg.TableSchema(columns),
        "preview": _table(db, name, _METRIC_ROWS if name in FIGURES else _PREVIEW_ROWS),
    }


def _numbers(db: Database, view: str) -> dict[str, float]:
    named = db.values("select recommender from recommenders where variant_of is null")
    numbers, column = {}, _PLOTTED[view]
    for row in db.records(f"from {view} semi join primary_metric using (k)"):
        who = [row[key] for key in ("recommender", "a", "b") if key in row]
        if who == sorted(who) and set(who) <= set(named):
            numbers[f"{column}@{row['k']} {' x '.join(who)}"] = row[column]
    return numbers


def _table(db: Database, name: str, rows: int) -> dg.TableMetadataValue:
    def cell(value: object) -> str | float | None:
        if isinstance(value, float):
            return round(value, 4)
        return None if value is None else str(value)[:_CELL_CHARACTERS]

    shown = db.records(f"from {name} limit {rows}")
    return dg.MetadataValue.table(
        [dg.TableRecord({column: cell(value) for column, value in row.items()}) for row in shown],
        dg.TableSchema([dg.TableColumn(column) for column in db.columns(name)]),
    )
