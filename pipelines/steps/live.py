"""The steps of the two purposes that know all the data: lists for every user, and every item."""

import json
from collections.abc import Sequence
from dataclasses import replace

from pipelines.folds.rankings import lists_frame
from pipelines.folds.tasks import items_task, read_fold, task_deps
from pipelines.live.assignment import Sides, assign, lines, scripts
from pipelines.steps.fallback import fallback_step
from pipelines.steps.lists import ListSteps, blamed
from pipelines.steps.settings import lineup_step
from pipelines.steps.sql import purpose_files, view_step
from pipelines.steps.stage import stage_step
from pipelines.steps.tables import cutoffs_step, settings_table
from pipelines.steps.tuning import tuned
from pipelines.study.lineup import Member
from pipelines.study.serving import Live
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column


def live_steps(study: Study, lists: ListSteps) -> list[Step]:
    named = list({member.name: member for member in study.served()}.values())
    return [
        stage_step("live"),
        cutoffs_step([study.live_k]),
        _named(study, named) if named else _chosen_by("live_choice"),
        lists.own_lists(named or _choices(study), "live", ["live"]),
        fallback_step(study, lists, "live", "live"),
        _assigned(study),
        *purpose_files("live"),
        *lists.steps("live"),
    ]


def alike_steps(study: Study, lists: ListSteps) -> list[Step]:
    members = _for_similar_items(study)
    return [
        cutoffs_step([study.live_k]),
        _named(study, members) if len(members) == 1 else _chosen_by("similar_choice"),
        _item_lists(members, lists, study.live_k),
        *purpose_files("alike"),
    ]


def abilities_step(study: Study) -> Step:
    rows = [
        {
            "recommender": member.name,
            "can_refit": study.can_refit(member),
            "scores_items": member.recommender.scores_items and not member.variant_of,
        }
        for member in study.lineup
    ]
    step = settings_table(
        "abilities",
        "What each recommender can do besides the test. One row per recommender.",
        rows,
        recommender=Column("varchar", ""),
        can_refit=Column("boolean", ""),
        scores_items=Column("boolean", ""),
    )
    return replace(step, published=False)


def _named(study: Study, members: Sequence[Member]) -> Step:
    return lineup_step(study, members, study.protocol.tests_repeats)


def _chosen_by(relation: str) -> Step:
    query = f"from main.lineup semi join main.{relation} using (recommender)"
    return view_step("lineup", "live", "The one that the results choose.", query)


def _choices(study: Study) -> list[Member]:
    """Return all that the verdict could choose, and that could then go live."""
    compared = (member for member in study.lineup if member.answers(study.protocol.tests_repeats))
    return [member for member in compared if study.can_refit(member)]


def _for_similar_items(study: Study) -> list[Member]:
    """Return the one that the study names, or else all that could be the best at it."""
    live = study.live or Live()
    if live.similar:
        return [study.servable(live.similar, "live.similar")]
    able = [
        member
        for member in _choices(study)
        if member.recommender.scores_items and member.family != "baseline"
    ]
    named = [member for member in able if member.name == live.recommender]
    return named or able or [Member.added("item-knn", algorithm="item-knn")]


def _assigned(study: Study) -> Step:
    description = "The lists to serve, in codes. One row per user and rank."
    if not (experiment := study.experiment):
        # A hybrid's members have live lists too, which are not for serving.
        chosen = "filled_lists semi join lineup using (recommender)"
        query = f"select *, null::varchar as side from {chosen}"
        return view_step("assigned", "live", description, query)

    def make(build: Build) -> None:
        assign(build.db, Sides.of(study, experiment, build.inputs))

    settings = {"design": experiment.design, "seed": study.protocol.seed, "k": study.live_k}
    return Step(
        name="assigned",
        layer="live",
        description=description,
        definition=json.dumps(settings | {"sides": lines(study)}, indent=2),
        make=make,
        deps=("filled_lists", "users"),
        inputs=tuple(scripts(study)),
    )


def _item_lists(members: Sequence[Member], lists: ListSteps, k: int) -> Step:
    by_name = {member.name: member for member in members}

    def make(build: Build) -> None:
        member = by_name[build.db.value("select recommender from alike.lineup")]
        whole = build.load(read_fold, "live", 0)
        job = lists.job(build, member.name, "live", k)
        job = replace(job, only=[items_task(whole, whole.codes.items)])
        with blamed(member.name):
            rankings = tuned(build, member, lists.trials_tables(member)).rankings(job)
        with build.db.viewing(lists_frame(job.tasks, rankings)) as frame:
            rows = f"select ? as recommender, * exclude (purpose) from {frame}"
            build.db.run(f"create table own_lists as {rows}", member.name)

    deps = ["alike.lineup", *task_deps("live")]
    for member in members:
        deps += [*member.recommender.deps(), *lists.trials_tables(member)]
    definitions = {member.name: json.loads(lists.definition(member, k=k)) for member in members}
    return Step(
        name="own_lists",
        layer="live",
        description="What is like each item, in codes. One row per item and rank.",
        definition=json.dumps(definitions, indent=2),
        make=make,
        deps=tuple(deps),
        inputs=tuple(path for member in members for path in member.recommender.inputs()),
        uses=tuple(module for member in members for module in member.recommender.modules()),
    )
