"""The decision in plain words, for the report's first screen, the terminal and the UI."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from pipelines.report import labels
from pipelines.report.templating import template
from pipelines.warehouse.database import Database
from pipelines.words import sentence

_ONE_ROW = (
    *("choice", "verdict", "families", "content_trial", "demand"),
    *("evidence", "primary_metric", "protocol", "fill_rates"),
)
_LOOKUPS = {
    "board": ("recommender", "leaderboard join lineup using (recommender)"),
    "gaps": ("(a, b)", "comparisons"),
    "hits": ("(a, b)", "complementarity"),
    "caught": ("recommender", "spend semi join primary_metric using (k)"),
    "combining": ("recommender", "combining"),
    "without": ("without", "combining semi join verdict on recommender = hybrid"),
}
_SITUATIONS = ("returning users", "newcomers", "new items", "long tail", "repeats")


@dataclass(frozen=True)
class Decision:
    """Each part is a sentence or two, or empty. decision.jinja writes them."""

    advice: str
    gist: str
    gain: str
    certainty: str
    spend: str
    alternatives: str
    family_answer: str
    family_gains: str
    task: str
    caveat: str

    def paragraphs(self) -> list[str]:
        together = [
            (self.advice, self.gist),
            (self.gain, self.certainty, self.spend, self.caveat),
            (self.alternatives,),
            ("Collaborative or content?", self.family_answer, self.family_gains),
            (self.task,),
        ]
        return [text for parts in together if (text := sentence(" ".join(parts)))]


@dataclass(frozen=True)
class Situation:
    heading: str
    finding: str
    evidence: str
    segment_by: str
    winner: str | None


def decision(db: Database) -> Decision:
    words = _macros(db, "decision.jinja")
    return Decision(*(sentence(getattr(words, part.name)()) for part in fields(Decision)))


def situations(db: Database) -> list[Situation]:
    """Return each of the usual situations, tested or not, and then the study's segments."""
    words, tested = _macros(db, "situations.jinja"), db.records("from situations")
    by_name = {row["situation"]: row for row in tested}
    untested = {"test_users": 0, "segment_by": "", "segment": "", "winner": None}
    rows = [by_name.get(name, untested | {"situation": name}) for name in _SITUATIONS]
    rows += [row for row in tested if row["situation"] == "segment"]
    return [
        Situation(
            row["segment"] if row["segment_by"] else words.headings[row["situation"]],
            sentence(words.finding(row)),
            sentence(words.figures(row)),
            row["segment_by"],
            row["winner"],
        )
        for row in rows
    ]


def _macros(db: Database, name: str) -> Any:
    return template(name).make_module(_facts(db))


@lru_cache(maxsize=1)  # the first screen, the situations and the terminal ask in turn
def _facts(db: Database) -> dict[str, Any]:
    """Return what the macros write about."""
    facts: dict[str, Any] = {
        "split_task": labels.task(db),
        "split_scope": labels.scope(db),
        "dates": labels.dates(db),
    }
    for name in _ONE_ROW:
        rows = db.records(f"from {name} limit 1")
        facts[name] = rows[0] if rows else None
    for name, (key, source) in _LOOKUPS.items():
        rows = db.records(f"select {key} as key, * from {source}")
        facts[name] = {row["key"]: row for row in rows}
    return facts
