"""The steps of a study. They depend on the study file alone, never on the data."""

from collections.abc import Collection
from dataclasses import replace
from graphlib import TopologicalSorter

from pipelines.folds.purposes import Schemas
from pipelines.steps.combining import combining_step
from pipelines.steps.curve import curve_step
from pipelines.steps.ingest import ingest_steps
from pipelines.steps.lists import ListSteps
from pipelines.steps.live import abilities_step
from pipelines.steps.metrics import metric_steps
from pipelines.steps.questions import purpose_steps
from pipelines.steps.reach import reach_step
from pipelines.steps.settings import settings_steps
from pipelines.steps.significance import significance_steps
from pipelines.steps.sizing import sizing_step
from pipelines.steps.sql import sql_checks, sql_steps
from pipelines.steps.titles import titles_step
from pipelines.steps.trials import all_trials_step
from pipelines.steps.wording import wording_step
from pipelines.study.study import Study
from pipelines.warehouse.step import Plan, Step


def plan(study: Study, wanted: Collection[str] = ()) -> Plan:
    """Return the published steps, any others that are `wanted`, and all that those need."""
    lists = ListSteps(study)
    own = purpose_steps(study, lists)
    main = [
        *settings_steps(study),
        *ingest_steps(study),
        *sql_steps(study.protocol, study.attributes),
        *own.pop("test"),
        titles_step(),
        all_trials_step(lists),
        *metric_steps(study.protocol),
        reach_step(study, lists),
        *significance_steps(),
        curve_step(study, lists),
        combining_step(study, lists),
        wording_step(study),
        abilities_step(study),
        sizing_step(),
    ]
    if not study.goes_live:
        main = [step for step in main if step.layer != "live"]
    schemas = Schemas(main, own)
    checks = sql_checks(study.protocol.split)
    needed: dict[str, Step] = {}
    waiting = [step.name for step in reversed(main) if step.published]
    waiting += map(schemas.find, wanted)
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed[name] = schemas.step(name)
            waiting += needed[name].deps
            for check in checks:
                if check.step == name:
                    waiting += map(schemas.find, check.deps)
    sorter = TopologicalSorter({name: step.deps for name, step in needed.items()})
    order, live = list(sorter.static_order()), set[str]()
    for name in order:
        if name.startswith(("live.", "alike.")) or live.intersection(needed[name].deps):
            live.add(name)
    return Plan(
        {name: needed[name] for name in sorted(order, key=lambda name: name in live)},
        tuple(
            replace(check, deps=tuple(map(schemas.find, check.deps)))
            for check in checks
            if check.step in needed
        ),
        is_thread_safe=not study.compute.scheduler
        and all(member.recommender.is_thread_safe for member in lists.members),
        last=frozenset(live),  # so that the live fold is never in memory beside the others
    )
