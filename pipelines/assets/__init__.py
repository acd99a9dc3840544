"""A study as Dagster assets: one for each step, and one that publishes."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from pipelines.run import Run
from pipelines.steps import plan
from pipelines.study.study import Study
from pipelines.warehouse.folder import REPORT, RESULTS
from pipelines.warehouse.step import Plan, Step
from recsys.errors import Problem


def resource_key(study: Study) -> str:
    """Return the name under which a study's assets expect its `Run`."""
    return study.name.replace("-", "_")


def study_assets(study: Study) -> list[dg.AssetsDefinition]:
    steps = plan(study)
    return [*(_step_asset(study, step) for step in steps.steps.values()), _results(study, steps)]


def _step_asset(study: Study, step: Step) -> dg.AssetsDefinition:
    @dg.asset(
        key=[study.name, step.name],
        deps=[dg.AssetKey([study.name, dep]) for dep in step.deps],
        description=step.description,
        group_name=resource_key(study),
        required_resource_keys={resource_key(study)},
    )
    def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        with _run(context, study) as run:
            built = run.build.ensure_sound(step.name)
        return dg.MaterializeResult(data_version=dg.DataVersion(built.version))

    return asset


def _results(study: Study, steps: Plan) -> dg.AssetsDefinition:
    read = {dep for step in steps.steps.values() for dep in step.deps}

    @dg.asset(
        key=[study.name, "results"],
        deps=[dg.AssetKey([study.name, name]) for name in steps.steps if name not in read],
        description=f"Publishes {RESULTS} and {REPORT}, whole or not at all.",
        group_name=resource_key(study),
        required_resource_keys={resource_key(study)},
    )
    def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        with _run(context, study) as run:
            publication = run.publish()
        return dg.MaterializeResult(data_version=dg.DataVersion(str(publication.number)))

    return asset


@contextmanager
def _run(context: dg.AssetExecutionContext, study: Study) -> Iterator[Run]:
    try:
        yield getattr(context.resources, resource_key(study))
    except Problem as problem:
        raise dg.Failure(str(problem), allow_retries=False) from problem
