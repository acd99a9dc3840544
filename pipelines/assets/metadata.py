"""What the Dagster UI shows about a step."""

import json
import os
import re
from collections.abc import Callable
from typing import Any

import dagster as dg

from pipelines.assets.outline import Node
from pipelines.report.decision import decision
from pipelines.warehouse.database import Database
from pipelines.warehouse.folder import REPORT, Publication, StudyFolder
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.results import opened
from pipelines.warehouse.step import Check, Plan
from recsys.errors import Problem

ERROR = dg.AssetCheckSeverity.ERROR
REPORT_ROUTE = "/reports/{study}"
SERVES_REPORTS = "RECSYS_SERVES_REPORTS"
"""Set by `recsys ui`. Dagster's own web server has no such route."""
_PREVIEW_ROWS, _METRIC_ROWS, _CELL_CHARACTERS = 5, 200, 200
# The column of each metric view that is given as single numbers, which Dagster plots over time.
_PLOTTED = {"accuracy": "map", "coverage": "ccov", "jaccard": "jaccard", "intersection": "shared"}


def markdown(text: str) -> str:
    """Keep text, which may hold the user's column names, from being read as markup.

    Some pages show a description's source, so brackets are left alone unless they make a link.
    """
    return re.sub(r"[\\`*<]|\](?=[(:])", r"\\\g<0>", " ".join(text.split()))


def code_block(text: str, language: str = "") -> dg.MarkdownMetadataValue:
    """The fence is longer than any run of backticks in the text, so nothing can close it."""
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return dg.MetadataValue.md(f"{fence}{language}\n{text}\n{fence}")


def definition_metadata(node: Node) -> dict[str, Any]:
    if node.language == "json":
        return {"settings": dg.MetadataValue.json(json.loads(node.definition))}
    return {"sql": code_block(node.definition, "sql")} if node.language else {}


def check_result(check: Check, problems: list[str]) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=not problems,
        description=markdown("; ".join(problems)) or None,
        severity=ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
    )


def publication_metadata(folder: StudyFolder, publication: Publication) -> dict[str, Any]:
    report: Any = dg.MetadataValue.path(folder.path / REPORT)
    if os.environ.get(SERVES_REPORTS):
        report = dg.MetadataValue.url(REPORT_ROUTE.format(study=folder.path.name))
    try:
        with opened(publication) as db:
            verdict = _verdict(db)
            reasons = verdict.pop("reasons")  # long enough to push the link off the screen
            if "to build" in verdict:  # which results of an earlier release lack
                words = decision(db)
                verdict["to build"] = f"{words.advice} {words.gain}".strip()
            found = verdict | {"report": report} | _warnings(db) | _experiment(db)
            found["reasons"] = reasons
    except Problem as problem:  # an analyst may have locked it; the headline has the verdict too
        found = {"report": report, "note": str(problem)}
    return found | {
        "headline": code_block(Manifest.of(publication).headline),
        "publication": publication.number,
        "results": dg.MetadataValue.path(publication.database),
    }


def step_metadata(
    db: Database, plan: Plan, name: str, ensure: Callable[[str], object] = lambda name: None
) -> dict[str, Any]:
    """`ensure` makes a further relation, where `db` is still being built."""
    from pipelines.report.figures import FIGURES  # matplotlib is slow to import

    step, found = plan.steps[name], dict[str, Any]()
    if name in FIGURES and "lists" in plan.ancestors[name]:  # else its analysis is switched off
        ensure("leading_pairs")  # it and the leaderboard decide what is drawn
        found |= _chart(db, name)
    if name in _PLOTTED:
        found |= _numbers(db, name)
    if name == "verdict":
        found |= _verdict(db)
    columns = [
        dg.TableColumn(column, kind, markdown(step.columns.get(column, "")))
        for column, kind in db.columns(name).items()
    ]
    # Dagster puts a schema under its own key first, which would push the answer off the screen.
    schema = "columns" if name == "verdict" else "dagster/column_schema"
    return found | {
        "dagster/row_count": db.value(f"select count(*) from {name}"),
        schema: dg.TableSchema(columns),
        "preview": _table(db, name, _METRIC_ROWS if name in FIGURES else _PREVIEW_ROWS),
    }


def _chart(db: Database, name: str, label: str = "chart") -> dict[str, Any]:
    from pipelines.report.drawing import data_uri
    from pipelines.report.figures import available

    chart = available(db, name)
    return {label: dg.MetadataValue.md(f"![{name}]({data_uri(chart, db, 'png')})")} if chart else {}


def _warnings(db: Database) -> dict[str, str]:
    texts = db.values("select warning from warnings")
    return {"warnings": " ".join(f"Warning: {text}." for text in texts)} if texts else {}


def _experiment(db: Database) -> dict[str, Any]:
    """Dagster plots the numbers over time. It has no interval until outcomes differ."""
    if not db.has("experiment"):
        return {}
    (look,) = db.records("from experiment")
    state = f"{look['winner']} wins" if look["winner"] else look["decision"]
    numbers = ("users", "difference", "low", "high")
    return {
        "experiment": f"{look['a']} against {look['b']}: {state}",
        **_chart(db, "experiment", "experiment chart"),
        **{f"experiment {name}": look[name] for name in numbers if look[name] is not None},
    }


def _verdict(db: Database) -> dict[str, str]:
    (verdict,) = db.records("from verdict")
    choice = {"to build": verdict["choice"]} if verdict.get("choice") else {}
    return {**choice, "answer": verdict["answer"], "reasons": " ".join(verdict["reasons"])}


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
