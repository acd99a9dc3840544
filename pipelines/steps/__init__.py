"""The steps of a study. They depend on the study file alone, never on the data."""

from graphlib import TopologicalSorter

from pipelines.steps.ingest import ingest_steps
from pipelines.steps.lists import list_steps
from pipelines.steps.settings import settings_steps
from pipelines.steps.sql import sql_checks, sql_steps
from pipelines.study.study import Study
from pipelines.warehouse.step import Plan


def plan(study: Study) -> Plan:
    found = [*settings_steps(study), *ingest_steps(study), *list_steps(study), *sql_steps(study)]
    steps = {step.name: step for step in found}
    order = TopologicalSorter({step.name: step.deps for step in found}).static_order()
    return Plan({name: steps[name] for name in order}, sql_checks())
