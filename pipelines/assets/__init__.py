"""A study as Dagster assets: one for each step, and one that publishes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg
from pydantic import Field

from pipelines.assets.metadata import (
    check_results,
    code_block,
    definition_metadata,
    markdown,
    step_metadata,
)
from pipelines.run import Run
from pipelines.warehouse.faults import explained_faults
from pipelines.warehouse.folder import REPORT, RESULTS
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.step import Plan, Step
from recsys.errors import Problem


class Publishing(dg.Config):
    accept_shrink: bool = Field(False, description="Publish though an input has shrunk by half.")


def slug(study: str) -> str:
    """Return the name of a study's asset group, and of the resource that is its `Run`."""
    return "study_" * study[0].isdigit() + study.replace("-", "_")


def results_key(study: str) -> dg.AssetKey:
    return dg.AssetKey([study, "results"])


def study_assets(study: str, plan: Plan, note: str | None) -> list[dg.AssetsDefinition]:
    description = f"Publishes {RESULTS} and {REPORT}, whole or not at all. {note or ''}"
    steps = [_step_asset(study, plan, step, note) for step in plan.main.values()]
    return [*steps, results_asset(study, description, plan.nearest(plan.steps))]


def _step_asset(study: str, plan: Plan, step: Step, note: str | None) -> dg.AssetsDefinition:
    key = dg.AssetKey([study, step.name])

    @dg.asset(
        key=key,
        deps=[dg.AssetKey([study, dep]) for dep in plan.nearest(step.deps)],
        description=markdown(f"{step.description} {note or ''}"),
        metadata=definition_metadata(step),
        kinds={"duckdb", "sql" if step.language == "sql" else "python"},
        tags={"layer": step.layer},
        group_name=slug(study),
        required_resource_keys={slug(study)},
        check_specs=[
            dg.AssetCheckSpec(it.name, asset=key, description=it.description, blocking=it.blocking)
            for it in plan.checks_on(step.name)
        ],
    )
    def asset(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        with _run(context, study) as run:
            result: dg.MaterializeResult[None] = dg.MaterializeResult(
                data_version=dg.DataVersion(run.build.ensure(step.name).version),
                metadata=step_metadata(run.build, step.name) if _is_watched(context) else None,
                check_results=check_results(run.build, step.name),
            )
        yield result

    return asset


def results_asset(study: str, description: str, deps: list[str]) -> dg.AssetsDefinition:
    @dg.asset(
        key=results_key(study),
        deps=[dg.AssetKey([study, name]) for name in deps],
        description=markdown(description),
        kinds={"duckdb"},
        group_name=slug(study),
        required_resource_keys={slug(study)},
    )
    def asset(context: dg.AssetExecutionContext, config: Publishing) -> dg.MaterializeResult[None]:
        with _run(context, study) as run:
            publication = run.publish()
        manifest = Manifest.of(publication)
        return dg.MaterializeResult(
            data_version=dg.DataVersion(f"publication {publication.number}"),
            metadata={
                "publication": publication.number,
                "headline": code_block(manifest.headline),
                "report": dg.MetadataValue.path(run.folder.path / REPORT),
                "results": dg.MetadataValue.path(run.folder.path / RESULTS),
            },
        )

    return asset


@contextmanager
def _run(context: dg.AssetExecutionContext, study: str) -> Iterator[Run]:
    """An asset also makes any stale step before it that was not selected, and reports those."""
    run: Run = getattr(context.resources, slug(study))
    run.guard.accepting |= _accepts_shrink(context, study)
    try:
        with explained_faults(run.folder.home):
            yield run
    except BaseException as error:
        run.failures.append(error)
        if isinstance(error, Problem):
            raise dg.Failure(str(error), allow_retries=False) from None
        raise
    if _is_watched(context):
        selected = context.job_def.asset_layer.selected_asset_keys
        for name in run.build.take_rebuilt():
            if dg.AssetKey([study, name]) in selected or name not in run.build.plan.main:
                continue
            version = {"dagster/data_version": run.build.ensure(name).version}
            metadata = step_metadata(run.build, name)
            context.log_event(
                dg.AssetMaterialization([study, name], metadata=metadata, tags=version)
            )


def _accepts_shrink(context: dg.AssetExecutionContext, study: str) -> bool:
    """It is set on `results`, but an input is refused as soon as it is read."""
    ops: Any = context.run.run_config.get("ops", {})
    config = ops.get(results_key(study).to_python_identifier(), {}).get("config", {})
    return Publishing(**config).accept_shrink


def _is_watched(context: dg.AssetExecutionContext) -> bool:
    """The command line's instance is thrown away, so previews and charts would be too."""
    return not context.instance.is_ephemeral
