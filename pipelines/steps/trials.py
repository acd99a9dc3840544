"""Steps that tune the recommenders, and keep what was tried."""

from dataclasses import replace

from pipelines.folds.scoring import LEARNING_DEPS, primary_cutoff
from pipelines.steps.lists import ListSteps, blamed
from pipelines.steps.sql import view_step
from pipelines.steps.tuning import TRIAL_COLUMNS, tune
from pipelines.study.lineup import Member
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import create_table

_MEANINGS = {name: column.meaning for name, column in TRIAL_COLUMNS.items()}


def trials_steps(study: Study, lists: ListSteps) -> list[Step]:
    return [_trials_step(study, lists, member) for member in lists.members if member.is_tuned]


def all_trials_step(lists: ListSteps) -> Step:
    nulls = ", ".join(f"null::{column.type} as {name}" for name, column in TRIAL_COLUMNS.items())
    tuned = [member for member in lists.members if member.is_tuned]
    tables = [table for member in tuned for table in lists.trials_tables(member)]
    selects = [f"select {nulls} where false", *(f"from {table}" for table in tables)]
    query = "\nunion all\n".join(selects)
    description = "What tuning tried. One row per recommender and trial."
    step = view_step("trials", "tuning", description, query)
    return replace(step, columns=_MEANINGS, published=True)


def _trials_step(study: Study, lists: ListSteps, member: Member) -> Step:
    table, entry = lists.trials_name(member.name), member.entry
    budget, hides_latest = study.tuning.budget, not study.protocol.hides_at_random
    competes = member.answers(study.protocol.tests_repeats)

    def make(build: Build) -> None:
        job = lists.job(build, member.name, "validation", primary_cutoff(build))
        with blamed(member.name):
            trials = tune(job, member, budget, hides_latest) if competes else []
        create_table(build.db, table, TRIAL_COLUMNS, trials)

    return Step(
        name=table,
        layer="tuning",
        description=f"The settings tried for {member.name}. One row per trial.",
        definition=lists.definition(
            member,
            budget=budget,
            tune=competes and entry.space,
            entry=[member.name, entry.as_toml({})],
        ),
        make=make,
        deps=(*LEARNING_DEPS, *member.recommender.deps()),
        inputs=tuple(member.recommender.inputs()),
        columns=_MEANINGS,
        published=False,
        uses=member.recommender.modules(),
    )
