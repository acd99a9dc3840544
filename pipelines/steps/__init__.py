"""The steps of a study. They depend on the study file alone, never on the data."""

from collections.abc import Collection
from graphlib import TopologicalSorter

from pipelines.steps.curve import curve_step
from pipelines.steps.ingest import ingest_steps
from pipelines.steps.lists import Lineup
from pipelines.steps.settings import settings_steps
from pipelines.steps.significance import significance_step
from pipelines.steps.sql import sql_checks, sql_steps
from pipelines.study.study import Study
from pipelines.warehouse.step import Plan

_ON_DEMAND = ("validation", "live")  # layers built only for the steps that read them


def plan(study: Study, wanted: Collection[str] = (), live_depth: int = 10) -> Plan:
    """Return the study's steps, and any `wanted` from the layers that are built on demand."""
    lineup = Lineup(study, live_depth)
    found = [
        *settings_steps(study),
        *ingest_steps(study),
        *sql_steps(study),
        *lineup.steps(),
        significance_step(),
        curve_step(study, lineup),
    ]
    steps = {step.name: step for step in found}
    needed: dict[str, tuple[str, ...]] = {}
    waiting = [step.name for step in reversed(steps.values()) if step.layer not in _ON_DEMAND]
    waiting += wanted
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed[name] = steps[name].deps
            waiting += needed[name]
    order = TopologicalSorter(needed).static_order()
    checks = tuple(check for check in sql_checks() if {check.step, *check.deps} <= needed.keys())
    return Plan({name: steps[name] for name in order}, checks)
