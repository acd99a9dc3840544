"""The items that fill a short list, and that an unknown visitor is shown."""

from dataclasses import replace

import numpy as np

from pipelines.folds.purposes import Purpose, Stage, qualified, relation
from pipelines.folds.rankings import lists_frame
from pipelines.folds.tasks import read_fold, task_deps
from pipelines.steps.lists import ListSteps
from pipelines.steps.tuning import tuned
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step


def fallback_step(study: Study, lists: ListSteps, stage: Stage, purpose: Purpose) -> Step:
    """Return the step that ranks every candidate for a visitor of whom nothing is known."""
    member = study.fallback

    def make(build: Build) -> None:
        users = relation(build, purpose, "test_users")
        numbers = build.db.values(f"select distinct fold from {users}")
        folds = (build.load(read_fold, stage, number) for number in numbers)
        tasks = [
            replace(task, fold=replace(task.fold, users=np.zeros(1, int)))
            for task in folds
            if task.fold.train.nnz
        ]
        depth = build.db.value("select count(*) from catalogue")
        job = replace(lists.job(build, "(fallback)", stage, depth), only=tasks)
        rankings = tuned(build, member, lists.trials_tables(member)).rankings(job)
        with build.db.viewing(lists_frame(tasks, rankings)) as frame:
            rows = f"select fold, rank as place, item_code from {frame}"
            build.db.run(f"create table fallback_items as {rows}")

    return Step(
        name="fallback_items",
        layer="recommenders",
        description="What fills a short list. One row per fold and item.",
        definition=lists.definition(member),
        make=make,
        deps=(qualified(purpose, "test_users"), *task_deps(stage), *lists.trials_tables(member)),
        uses=member.recommender.modules(),
    )
