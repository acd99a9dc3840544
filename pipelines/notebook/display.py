"""What a notebook shows of a study's results: the decision, the leaderboard and the verdict."""

from pathlib import Path

from pipelines.report import labels
from pipelines.report.decision import decision
from pipelines.report.tables import TABLES
from pipelines.report.templating import template
from pipelines.warehouse.database import Database
from pipelines.words import DisplayNames


def summary(db: Database, report: Path) -> str:
    return template("notebook.html").render(
        about=db.records("from about")[0],
        verdict=db.records("from verdict")[0],
        decision=decision(db),
        protocol=labels.protocol(db),
        warnings=db.values("select warning from warnings"),
        tables={"leaderboard": TABLES["leaderboard"].grid(db)},
        families={},
        named=DisplayNames(db),
        report=report,
    )
