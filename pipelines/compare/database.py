"""Gathers the runs' results into one database, and builds sql/compare/ on them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipelines.compare.request import Request
from pipelines.report import labels
from pipelines.steps.significance import t_tests_step
from pipelines.steps.sql import comparison_files
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.database import Database, literal
from pipelines.warehouse.folder import RESULTS, Publication
from pipelines.warehouse.inputs import Inputs
from pipelines.warehouse.results import opened
from pipelines.warehouse.step import Plan
from pipelines.warehouse.tables import Column, comment, create_described
from pipelines.watcher import Watcher

_BY_SEED = (
    *("accuracy", "coverage", "lineup_accuracy", "lineup_coverage", "jaccard", "intersection"),
    *("leaderboard", "verdict", "families", "paper_comparison", "trials", "curve", "warnings"),
)
_BY_STUDY = (
    *("dataset_stats", "paper_statistics", "lineup", "recommenders", "primary_metric"),
    *("evidence", "inputs", "packages"),
)
_MEANINGS = {
    "study": "The study's name.",
    "seed": "The run's protocol.seed.",
    "seeds": "How many seeds the study ran with.",
    "measure": "The metric's label and the cutoff, such as MAP@10.",
    "mean": "The mean over the seeds.",
    "sd": "The sample standard deviation over the seeds; null with one seed.",
    "place": "1 for the best.",
}
_STUDY = Column("varchar", _MEANINGS["study"])


class Gathering:
    """Takes the runs as they finish. Each relation keeps its name, and gains `study` and `seed`."""

    def __init__(self, db: Database, request: Request, studies: Sequence[Study]) -> None:
        self._db, self._request, self._all = db, request, studies
        self._studies: dict[str, dict[str, Any]] = {}
        self._measures: list[dict[str, Any]] = []
        self._descriptions: dict[str, str] = {}
        self._meanings: dict[str, dict[str, str]] = {}
        db.run(
            "create temp table user_values (study text, seed bigint, recommender text, "
            "user_id text, metric text, k integer, value double)"
        )

    def add(self, study: Study, seed: int, publication: Publication) -> None:
        is_first = study.name not in self._studies
        study_key = f"{literal(study.name)} as study"
        run_keys = f"{study_key}, {seed}::bigint as seed"
        with publication.hold():
            with opened(publication) as results:  # which explains one that is locked or damaged
                if is_first:
                    self._introduce(study, results)
            with self._attached(publication):
                if is_first:
                    for name in _BY_STUDY:
                        self._append(name, study_key, "study")
                for name in _BY_SEED:
                    self._append(name, run_keys, "study and seed")
                self._add_user_values(study, run_keys)

    def finish(self) -> None:
        create_described(
            self._db,
            "studies",
            "What was compared. One row per study.",
            list(self._studies.values()),
            study=_STUDY,
            nth=Column("integer", "Its place among the studies, as they were given."),
            seeds=Column("integer", _MEANINGS["seeds"]),
            protocol=Column("varchar", "How it was tested, in a sentence."),
            note=Column("varchar", "What every reader must know about the data, if anything."),
            hides_at_random=Column("boolean", "Whether the seed decides which pairs are hidden."),
            model=Column("varchar", "The recommender whose gain was asked for, if any."),
            lacks=Column("varchar[]", "The table's metrics, cutoffs and model that it lacks."),
        )
        create_described(
            self._db,
            "measures",
            "What is ranked and tested. One row per study, metric and cutoff.",
            self._measures,
            study=_STUDY,
            metric=Column("varchar", "A column of accuracy or of coverage."),
            k=Column("integer", "The cutoff."),
            measure=Column("varchar", _MEANINGS["measure"]),
            nth=Column("integer", "Its place among the columns of the table."),
            is_shown=Column("boolean", "Whether it was asked for."),
            is_primary=Column("boolean", "Whether the study's tuning and verdict go by it."),
        )
        for name, description in self._descriptions.items():
            comment(self._db, "table", name, description, self._meanings[name] | _MEANINGS)
        self._analyse()

    def _introduce(self, study: Study, results: Database) -> None:
        self._measures += self._request.measures(study, self._all)
        self._studies[study.name] = {
            "study": study.name,
            "nth": len(self._studies) + 1,
            "seeds": self._request.seeds,
            "protocol": labels.protocol(results, self._request.seeds),
            "note": study.note,
            "hides_at_random": study.protocol.hides_at_random,
            "model": self._request.model,
            "lacks": self._request.lacked_by(study, self._all),
        }

    @contextmanager
    def _attached(self, publication: Publication) -> Iterator[None]:
        self._db.run(f"attach {literal(publication.path / RESULTS)} as run (read_only)")
        yield
        self._db.run("detach run")

    def _append(self, name: str, keys: str, copies: str) -> None:
        """Studies may differ in their columns, as each has its own metrics."""
        db, rows = self._db, f"select {keys}, * from run.{name}"
        own = f"where table_catalog = 'run' and table_name = '{name}'"
        if name in self._descriptions:
            db.run(f"create or replace table {name} as from {name} union all by name {rows}")
        else:
            db.run(f"create table {name} as {rows}")
        description = db.value(f"select table_comment from information_schema.tables {own}")
        self._descriptions[name] = f"For each {copies}: {description}"
        self._meanings.setdefault(name, {}).update(
            db.rows(f"select column_name, column_comment from information_schema.columns {own}")
        )

    def _add_user_values(self, study: Study, keys: str) -> None:
        """Users go by their ids, as their codes differ from seed to seed."""
        for measure in self._request.measures(study, self._all):
            metric = measure["metric"]
            if metric in study.protocol.measured:  # coverage has no figure for a user
                self._db.run(
                    f"insert into user_values select {keys}, recommender, user_id, '{metric}', k, "
                    f'user_metrics."{metric}" from run.user_metrics '
                    "join run.users using (user_code) "
                    "semi join run.leaderboard using (recommender) where k = ?",
                    measure["k"],
                )

    def _analyse(self) -> None:
        known = {key: text for own in self._meanings.values() for key, text in own.items()}
        found = [t_tests_step("gain_t_tests", "gain_differences"), *comparison_files(_MEANINGS)]
        names = {step.name for step in found}
        steps = {
            step.name: replace(step, deps=tuple(sorted(names.intersection(step.deps))))
            for step in found
        }
        build = Build(self._db, Plan(steps, ()), Inputs(), Path(), Watcher())
        for step in steps.values():
            build.ensure(step.name)
            if step.published:
                comment(self._db, step.kind, step.name, step.description, {**known, **step.columns})
        for step in steps.values():
            if not step.published:
                self._db.run(f"drop {step.kind} {step.name}")
        self._db.run("drop table _built; checkpoint")
