"""Runs a study's assets in this process."""

import dagster as dg

from pipelines.assets import resource_key, study_assets
from pipelines.run import Run

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialise(run: Run) -> None:
    """Raise the first failure as it was raised, not as Dagster wraps it."""
    try:
        dg.materialize(
            study_assets(run.study),
            resources={resource_key(run.study): dg.ResourceDefinition.hardcoded_resource(run)},
            run_config=_QUIET,
        )
    except dg.Failure as failure:
        raise failure.__cause__ or failure from None
