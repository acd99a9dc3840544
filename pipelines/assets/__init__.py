"""A study as Dagster assets: one for each node of its outline."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import dagster as dg
from pydantic import Field

from pipelines.assets.keys import asset_key, slug
from pipelines.assets.making import make
from pipelines.assets.metadata import ERROR, definition_metadata, markdown
from pipelines.assets.outline import Node, Outline
from pipelines.assets.runner import Runner
from pipelines.versions import PUBLISHING


class Publishing(dg.Config):
    accept_shrink: bool = Field(False, description="Publish though an input has shrunk by half.")


def study_assets(
    study: str, nodes: Outline, note: str | None = None, recipes: Mapping[str, str] | None = None
) -> list[dg.AssetsDefinition]:
    return [_asset(study, node, note, (recipes or {}).get(node.name)) for node in nodes.values()]


def _asset(study: str, node: Node, note: str | None, recipe: str | None) -> dg.AssetsDefinition:
    key = asset_key(study, node.name)
    kinds = {"sql": {"sql"}, "json": {"python"}}.get(node.language or "", set())

    @dg.asset(
        key=key,
        deps=[asset_key(study, parent) for parent in node.parents],
        description=markdown(f"{node.description} {note or ''}"),
        metadata=definition_metadata(node),
        kinds={"duckdb", *kinds},
        group_name=f"{slug(study)}/{node.stage}" if node.stage else slug(study),
        code_version=recipe,
        config_schema=Publishing.to_fields_dict() if node.name == PUBLISHING else None,
        required_resource_keys={slug(study)},
        check_specs=[
            dg.AssetCheckSpec(
                check.name, asset=key, description=check.description, blocking=check.blocking
            )
            for check in node.checks
        ],
    )
    def asset(
        context: dg.AssetExecutionContext,
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        runner: Runner = getattr(context.resources, slug(study))
        result = runner.do(partial(make, context, node, _accepts_shrink(context, study)))
        if all(check.passed or check.severity != ERROR for check in result.check_results):
            yield result
        else:  # the checks show what is wrong, and the refused rows are not shown as the latest
            yield from result.check_results
            runner.do(lambda run: run.build.ensure_sound(node.name))

    return asset


def _accepts_shrink(context: dg.AssetExecutionContext, study: str) -> bool:
    """It is set on `results`, but an input is refused as soon as it is read."""
    ops: Any = context.run.run_config.get("ops", {})
    config = ops.get(asset_key(study).to_python_identifier(), {}).get("config", {})
    return Publishing(**config).accept_shrink
