"""Shows one study's means under the names of a study's own results, for the report's displays."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias

from pipelines.warehouse.database import Database, identifier, literal
from pipelines.words import DisplayNames

NamesByStudy: TypeAlias = Mapping[str, Callable[[str], str]]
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


def names_by_study(db: Database) -> dict[str, DisplayNames]:
    found = {}
    for study in db.values("select study from studies order by nth"):
        with as_one_study(db, study):
            found[study] = DisplayNames(db)
    return found


def told_apart(db: Database, names: NamesByStudy) -> NamesByStudy:
    """Add the algorithm to a name that stands for different ones in different studies."""
    lineup = db.rows("select study, recommender, parse_filename(algorithm) from lineup")
    algorithms: dict[str, dict[str, str]] = defaultdict(dict)
    for study, recommender, algorithm in lineup:
        algorithms[names[study](recommender)][study] = algorithm

    def named(study: str, recommender: str) -> str:
        name = names[study](recommender)
        is_shared = len(set(algorithms[name].values())) > 1
        return f"{name} ({algorithms[name][study]})" if is_shared else name

    return {study: partial(named, study) for study in names}
