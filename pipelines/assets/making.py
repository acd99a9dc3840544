"""What an asset does when it is materialised."""

from typing import Any

import dagster as dg

from pipelines.assets.keys import asset_key
from pipelines.assets.metadata import check_result, publication_metadata, step_metadata
from pipelines.assets.outline import Node, outline, upstream
from pipelines.assets.provenance import shown, version_tags
from pipelines.run import Run
from pipelines.versions import PUBLISHING, current_recipes, publication_rows
from pipelines.warehouse.build import Build
from pipelines.warehouse.manifest import Version
from recsys.errors import Problem


def make(
    context: dg.AssetExecutionContext, node: Node, accept_shrink: bool, run: Run
) -> dg.MaterializeResult[None]:
    """Bring a node up to date, and with it whatever is stale before it."""
    run.guard.accepting |= accept_shrink
    return run.build.load(_Recorder, run).make(context, node)


class _Recorder:
    """Makes nodes as the study file has them now, which may be newer than Dagster's graph."""

    def __init__(self, build: Build, run: Run) -> None:
        self._build, self._run, self._study = build, run, run.study.name
        self._nodes = outline(build.plan)
        self._recipes = current_recipes(run.study, build.plan, run.folder, run.inputs)
        self._versions: dict[str, Version] = {}

    def make(self, context: dg.AssetExecutionContext, asked: Node) -> dg.MaterializeResult[None]:
        node = self._nodes.get(asked.name)
        if node is None or node.checks != asked.checks:
            raise Problem(
                f"the study file has changed since this graph was drawn, and {asked.name} with "
                "it; materialise again once the graph has been reloaded"
            )
        before = upstream(self._nodes, {node.name})
        for name in (name for name in self._nodes if name in before - self._versions.keys()):
            self._catch_up(context, self._nodes[name])
        if node.name == PUBLISHING:
            publication = self._run.publish()
            self._note(node, publication_rows(publication.number))
            metadata = publication_metadata(self._run.folder, publication)
        else:
            self._note(node, self._build.ensure(node.name).version)
            metadata = self._metadata(node)
        return dg.MaterializeResult(
            data_version=dg.DataVersion(self._versions[node.name].rows),
            metadata=metadata,
            check_results=_checks(self._build, node),
            tags=version_tags(self._study, node, self._versions),
        )

    def _catch_up(self, context: dg.AssetExecutionContext, node: Node) -> None:
        """Make a node that the run did not select, and tell Dagster if that is news."""
        self._note(node, self._build.ensure_sound(node.name).version)
        tags = version_tags(self._study, node, self._versions)
        if not shown(context.instance, self._study, [node.name])[node.name].has(tags):
            key, metadata = asset_key(self._study, node.name), self._metadata(node)
            context.log_event(dg.AssetMaterialization(key, metadata=metadata, tags=tags))

    def _note(self, node: Node, rows: str) -> None:
        self._versions[node.name] = Version(self._recipes[node.name], rows)

    def _metadata(self, node: Node) -> dict[str, Any]:
        build = self._build
        found = step_metadata(build.db, build.plan, node.name, build.ensure)
        return found | {"rebuilt": not build.ensure(node.name).reused}


def _checks(build: Build, node: Node) -> list[dg.AssetCheckResult]:
    return [check_result(check, build.problems(check)) for check in node.checks]
