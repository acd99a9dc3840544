"""Every table and chart of a comparison, made once for the page and for LaTeX."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pipelines.compare import across, rankings
from pipelines.compare.means import NamesByStudy, as_one_study, names_by_study, told_apart
from pipelines.report import paper
from pipelines.report.drawing import Chart, data_uri, image
from pipelines.report.figures import FIGURES
from pipelines.report.grid import Grid
from pipelines.report.labels import is_generated
from pipelines.warehouse.database import Database

_ACROSS = ("statistics", "overview", "results", "density", "overlap")
_OF_A_STUDY = ("leaderboard", *(name for name in FIGURES if name.startswith("paper_")))


@dataclass(frozen=True)
class Picture:
    title: str
    uri: str
    pdf: bytes


@dataclass(frozen=True)
class Part:
    """The displays of one study, or those across the studies."""

    study: str | None
    context: str
    """It says which data and protocol gave the figures."""
    tables: dict[str, Grid]
    figures: dict[str, Picture]
    named: Callable[[str], str]
    families: dict[str, str]


def parts(db: Database) -> list[Part]:
    names, studies = names_by_study(db), db.records("from studies order by nth")
    together = _across(db, studies, told_apart(db, names))
    return [together, *(_of_study(db, study, names) for study in studies)]


def _across(db: Database, studies: list[dict[str, Any]], names: NamesByStudy) -> Part:
    tables = {name: table.grid(db) for name, table in across.TABLES.items()}
    tables |= {"overview": rankings.overview(db, names), "results": rankings.results(db, names)}
    lineup = db.rows("select study, recommender, family from lineup")
    return Part(
        study=None,
        context=" ".join(f"{own['study']}: {own['note']}" for own in studies if own["note"]),
        tables={name: tables[name] for name in _ACROSS},
        figures=_pictures(db, across.FIGURES, studies),
        named=str,
        families={names[study](name): family for study, name, family in lineup},
    )


def _of_study(db: Database, about: dict[str, Any], names: NamesByStudy) -> Part:
    study = about["study"]
    with as_one_study(db, study):
        tables = {"results": rankings.results(db, {study: names[study]})}
        tables |= {name: table.grid(db) for name, table in paper.TABLES.items()}
        figures = _pictures(db, {name: FIGURES[name] for name in _OF_A_STUDY}, [about])
        families = dict(db.rows("select recommender, family from lineup"))
    context = " ".join(filter(None, [about["protocol"], about["note"]]))
    return Part(study, context, tables, figures, names[study], families)


def _pictures(
    db: Database, charts: Mapping[str, Chart], studies: list[dict[str, Any]]
) -> dict[str, Picture]:
    """A paper has captions of its own, so a PDF has a heading only to own up to generated data."""
    generated = [own["study"] for own in studies if is_generated(own["note"])]
    heading = f"Generated data: {', '.join(generated)}" if generated else None
    return {
        name: Picture(chart.title, data_uri(chart, db), image(chart, db, "pdf", heading))
        for name, chart in charts.items()
        if chart.has_rows(db)
    }
