"""Puts the verdict into words, by the template beside this file."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table
from pipelines.words import DisplayNames, environment, sentence

_TEMPLATE = Path(__file__).with_name("wording.jinja")
_COLUMNS = {
    "answer": Column("varchar", "The verdict in one sentence."),
    "reasons": Column("varchar[]", "The sentences that support it."),
}
_ONE_ROW = {
    "own": "verdict_figures",
    "other": "other.verdict_figures",
    "content": "content_trial",
    "demand": "demand",
    "primary": "primary_metric",
}
_BY_RECOMMENDER = {
    "standings": "leaderboard join lineup using (recommender) order by place",
    "shipped": "shipped order by value desc, recommender",
    "spend": "spend semi join primary_metric using (k)",
}


def wording_step(study: Study) -> Step:
    template = _TEMPLATE.read_text("utf-8")
    given = {
        "scope": study.protocol.scope,
        "fits_both_questions": study.protocol.fits_both_questions,
        "has_target": bool(getattr(study.interactions, "target", None)),
        "fallback": study.fallback.name,
    }

    def make(build: Build) -> None:
        db, figures = build.db, dict[str, object](given, named=DisplayNames(build.db))
        for name, rows in _ONE_ROW.items():
            figures[name] = next(iter(db.records(f"from {rows}")), None)
        for name, rows in _BY_RECOMMENDER.items():
            figures[name] = {row["recommender"]: row for row in db.records(f"from {rows}")}
        figures["combining"] = db.records("from combining")
        text = _compiled(template).render(figures)
        answer, *reasons = filter(None, map(sentence, text.split("¶")))
        create_table(db, "verdict_words", _COLUMNS, [{"answer": answer, "reasons": reasons}])

    return Step(
        name="verdict_words",
        layer="analysis",
        description="The verdict in words. One row.",
        definition=json.dumps(given | {"template": template.splitlines()}, indent=2),
        make=make,
        deps=(*_ONE_ROW.values(), "leaderboard", "lineup", "combining", "shipped", "spend"),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
        published=False,
    )


@cache
def _compiled(template: str) -> Any:
    return environment().from_string(template)
