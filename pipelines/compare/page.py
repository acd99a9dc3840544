"""A comparison's report.html, and the few lines that `recsys compare` prints."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pipelines.compare.displays import Part
from pipelines.compare.rankings import MARKS
from pipelines.report.drawing import COLOURS
from pipelines.report.plain_text import plain, wrapped
from pipelines.report.templating import template
from pipelines.warehouse.database import Database
from pipelines.words import sentence


def page(db: Database, parts: Sequence[Part]) -> str:
    return template("comparison/page.html").render(
        _findings(db, parts),
        across=parts[0],
        parts=parts[1:],
        today=datetime.now(UTC),
        colours=COLOURS,
    )


def headline(db: Database, parts: Sequence[Part]) -> str:
    found, grid = _findings(db, parts), parts[0].tables["results"]
    paragraphs = [
        plain(grid, stars=True),
        wrapped(grid.caption.replace(f" {MARKS}", ""), parts[0].context),
        wrapped(*(f"Warning: {text}." for text in found["warnings"])),
        wrapped(
            found["answer"], *(f"- {row['study']}: {row['finding']}" for row in found["studies"])
        ),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _findings(db: Database, parts: Sequence[Part]) -> dict[str, Any]:
    studies = db.records("from studies join density using (study) order by nth")
    words: Any = template("comparison/findings.jinja").module
    for study, part in zip(studies, parts[1:], strict=True):
        board = db.records("from mean_leaderboard where study = ? order by place", part.study)
        study["finding"] = sentence(words.finding(study, board, part.named))
    # A seed's warning has that seed's figures, so each kind is shown once.
    warnings = db.values(
        "select format('{}, seed {}: {}', study, seed, warning) "
        "from warnings join studies using (study) "
        "qualify seed = min(seed) over (partition by study, name) order by nth, name, warning"
    )
    return {"answer": sentence(words.answer(studies)), "studies": studies, "warnings": warnings}
