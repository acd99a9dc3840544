"""Stops a truncated export from replacing good results."""

import json
from collections.abc import Mapping

from pipelines.warehouse.build import Build
from recsys.errors import Problem


def input_sizes(build: Build) -> dict[str, int]:
    """Return the rows that each source read from files, by table and path."""
    sizes = {}
    for step in build.plan.steps.values():
        if step.layer == "sources" and step.inputs:
            build.ensure(step.name)
            path = json.loads(step.definition).get("path") or step.inputs[0]
            sizes[f"{step.name} ({path})"] = build.db.value(f"select count(*) from {step.name}")
    return sizes


def refuse_shrunken(sizes: Mapping[str, int], before: Mapping[str, int]) -> None:
    for source, rows in sizes.items():
        if rows != before.get(source) and rows <= before.get(source, 0) / 2:
            earlier = f", down from {before[source]:,}" if source in before else ""
            raise Problem(
                f"{source} has {rows:,} rows{earlier}, so nothing was written. If that is right, "
                "use `recsys run --accept-shrink`, or in the UI set accept_shrink on results"
            )
