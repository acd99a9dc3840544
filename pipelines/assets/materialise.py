"""Runs a study's assets in this process."""

import warnings

import dagster as dg

from pipelines.assets import study_assets
from pipelines.assets.keys import slug
from pipelines.assets.outline import outline
from pipelines.assets.runner import Runner
from pipelines.run import Run


def materialise(run: Run) -> None:
    """Make all that can be made, so that it stays cached, and then raise the first failure."""
    name = run.study.name
    # Under a running event loop, as in Jupyter, Dagster drops the tidying of its own unused one.
    warnings.filterwarnings("ignore", "coroutine .*shutdown_asyncgens", module="dagster")
    try:
        dg.materialize(
            study_assets(name, outline(run.build.plan)),
            resources={slug(name): dg.ResourceDefinition.hardcoded_resource(Runner(run))},
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            raise_on_error=False,
        )
    except dg.DagsterExecutionInterruptedError as error:
        raise KeyboardInterrupt from error
    for failure in run.failures:
        raise (
            KeyboardInterrupt
            if isinstance(failure, dg.DagsterExecutionInterruptedError)
            else failure
        )
