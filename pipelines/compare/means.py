"""Shows one study's means under the names of a study's own results, for the report's displays."""

from collections.abc import Iterator
from contextlib import contextmanager

from pipelines.warehouse.database import Database, identifier, literal
from pipelines.words import Names

_MEANS = ("accuracy", "coverage", "jaccard", "intersection", "leaderboard", "paper_comparison")
_AS_THEY_ARE = ("dataset_stats", "paper_statistics", "lineup", "recommenders", "primary_metric")


@contextmanager
def as_one_study(db: Database, study: str) -> Iterator[None]:
    whole = identifier(db.value("select current_database()"))
    sources = {name: f"mean_{name}" for name in _MEANS} | {name: name for name in _AS_THEY_ARE}
    for name, source in sources.items():
        db.run(
            f"create temp table {name} as select * exclude (study) from {whole}.main.{source} "
            f"where study = {literal(study)}"
        )
    try:
        yield
    finally:
        for name in sources:
            db.run(f"drop table temp.main.{name}")


def names_by_study(db: Database) -> dict[str, Names]:
    found = {}
    for study in db.values("select study from studies order by nth"):
        with as_one_study(db, study):
            found[study] = Names(db)
    return found
