"""What each learnt hybrid chose, and how it does without content and without behaviour."""

import json
from typing import Any

from pipelines.folds.scoring import primary_cutoff
from pipelines.recommenders.hybrid import Hybrid, Working
from pipelines.steps.lists import ListSteps, blamed
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table

_COLUMNS = {
    "recommender": Column("varchar", ""),
    "without": Column("varchar", ""),
    "method": Column("varchar", ""),
    "best_member": Column("varchar", ""),
    "by_best_member": Column("double", ""),
    "by_regression": Column("double", ""),
    "by_trees": Column("double", ""),
    "scores": Column("double[]", ""),
}


def combining_step(study: Study, lists: ListSteps) -> Step:
    hybrids = {
        member.name: member.recommender
        for member in study.members
        if isinstance(member.recommender, Hybrid) and member.recommender.is_learnt
    }

    def make(build: Build) -> None:
        rows = []
        for name, hybrid in hybrids.items():
            job = lists.job(build, name, "test", primary_cutoff(build))
            with blamed(name):
                rows += [_row(name, working) for working in hybrid.workings(job)]
        create_table(build.db, "hybrid_workings", _COLUMNS, rows)

    # It reads all that the hybrids' lists do.
    own = [lists.lists_step(name, "test") for name in hybrids]
    return Step(
        name="hybrid_workings",
        layer="analysis",
        description="Each learnt hybrid, whole and in part, with its test users' scores in order.",
        definition=json.dumps([json.loads(step.definition) for step in own], indent=2),
        make=make,
        deps=tuple(dep for step in own for dep in (*step.deps, "sample.list_metrics")),
        inputs=tuple(path for step in own for path in step.inputs),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
        published=False,
        uses=tuple(module for step in own for module in step.uses),
    )


def _row(recommender: str, working: Working) -> dict[str, Any]:
    accuracies = working.learnt.values
    return {
        "recommender": recommender,
        "without": working.without,
        "method": working.learnt.method,
        "best_member": working.best_member,
        "by_best_member": accuracies.get("best member"),
        "by_regression": accuracies.get("regression"),
        "by_trees": accuracies.get("trees"),
        "scores": None if working.scores is None else working.scores.tolist(),
    }
