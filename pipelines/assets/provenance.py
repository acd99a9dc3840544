"""The tags from which Dagster works out its stale marks.

Dagster would write them itself, but only for an asset that a run selects, and from what it knew of
the parents beforehand. The warehouse makes whatever is stale, selected or not, so we write them.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import dagster as dg

from pipelines.assets.keys import asset_key
from pipelines.assets.outline import Node
from pipelines.warehouse.manifest import Version

_RECIPE, _ROWS = "dagster/code_version", "dagster/data_version"
_PARENT_ROWS, _PARENT_EVENT = "dagster/input_data_version/", "dagster/input_event_pointer/"
UNKNOWN = Version("unknown", "unknown")


def version_tags(study: str, node: Node, versions: Mapping[str, Version]) -> dict[str, str]:
    own = versions.get(node.name, UNKNOWN)
    tags = {_RECIPE: own.recipe, _ROWS: own.rows}
    for parent in node.parents:
        key = asset_key(study, parent).to_user_string()
        tags |= {
            _PARENT_ROWS + key: versions.get(parent, UNKNOWN).rows,
            _PARENT_EVENT + key: "NULL",
        }
    return tags


@dataclass(frozen=True)
class Shown:
    """An asset's latest materialisation."""

    at: float = 0
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def version(self) -> Version:
        return Version(self.tags.get(_RECIPE, ""), self.tags.get(_ROWS, ""))

    @property
    def parents(self) -> set[str]:
        return {tag.rpartition("/")[2] for tag in self.tags if tag.startswith(_PARENT_ROWS)}

    def has(self, tags: Mapping[str, str]) -> bool:
        return tags.items() <= self.tags.items()


def shown(instance: dg.DagsterInstance, study: str, names: Collection[str]) -> dict[str, Shown]:
    events = instance.get_latest_materialization_events([asset_key(study, name) for name in names])
    return dict.fromkeys(names, Shown()) | {
        key.path[-1]: Shown(event.timestamp, event.tags or {})
        for key, event in events.items()
        if event
    }
