"""The graph that the UI shows: the steps that a user would name, in the stages of the method."""

from dataclasses import dataclass

from pipelines.versions import PUBLISHING
from pipelines.warehouse.folder import REPORT, RESULTS
from pipelines.warehouse.step import Check, Plan, Step

STAGES = ("sources", "statistics", "folds", "recommenders", "metrics", "verdict")
_STAGE_OF_LAYER = {
    "settings": "sources",
    "sources": "sources",
    "data": "statistics",
    "folds": "folds",
    "tuning": "recommenders",
    "recommenders": "recommenders",
    "results": "recommenders",
    "metrics": "metrics",
}
# These are published for the sake of other relations. The first asset that needs one makes it.
_HELPERS = {
    *("recommenders", "source_fill_rates", "titles"),
    *("candidates", "due_events", "evidence", "excluded", "input_counts", "known_events"),
    *("cuts", "dealt_pairs", "split_folds", "split_items", "test_users", "withheld"),
    *("hits", "lineup_jaccard", "list_lengths", "shared_hits"),
    *("headline", "lineup_accuracy", "lineup_coverage"),
    *("chance", "content_reach", "content_trial", "item_bands", "leaders", "leading_pairs"),
    *("situation_board", "situation_comparisons", "top_lists", "user_scores", "user_segments"),
}


@dataclass(frozen=True)
class Node:
    """One asset. It is plain data, so that a run can be handed the graph that it was started on."""

    name: str
    stage: str | None
    """With none, it is in plain sight on the first screen."""
    description: str
    parents: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    language: str | None = None
    definition: str = ""


Outline = dict[str, Node]
"""By name, each after its parents."""


def outline(plan: Plan) -> Outline:
    """Return a node for each step that is worth showing, and a last one that publishes."""
    nodes: Outline = {}
    shown = [step for step in plan.main.values() if _is_shown(step, plan)]
    stages = _stages(shown, plan)
    gates = [step.name for step in shown if _can_refuse(step, plan)]
    for step in sorted(shown, key=lambda step: stages[step.name]):
        needs = set(plan.ancestors[step.name])
        if stages[step.name] >= STAGES.index("metrics") and needs.intersection(gates):
            # No figure is shown while the data behind it may yet be refused.
            needs.update(gate for gate in gates if stages[gate] < stages[step.name])
        nodes[step.name] = Node(
            name=step.name,
            stage=STAGES[stages[step.name]],
            description=step.description,
            parents=_nearest(nodes, needs),
            checks=tuple(plan.checks_on(step.name)),
            language=step.language,
            definition=step.definition,
        )
    description = f"Publishes {RESULTS} and {REPORT}, whole or not at all."
    nodes[PUBLISHING] = Node(PUBLISHING, STAGES[-1], description, _nearest(nodes, set(nodes)))
    return nodes


def upstream(nodes: Outline, names: set[str]) -> set[str]:
    """Return all that comes before any of the named nodes."""
    found: set[str] = set()
    for node in reversed(nodes.values()):
        if node.name in names or node.name in found:
            found.update(node.parents)
    return found


def _is_shown(step: Step, plan: Plan) -> bool:
    """Whatever can stop a run is shown, so that the failure is marked where it is."""
    if step.usable or plan.checks_on(step.name) or step.layer == "recommenders":
        return True
    if step.layer == "settings":
        return step.name == "protocol"
    return step.published and step.kind != "macro" and step.name not in _HELPERS


def _can_refuse(step: Step, plan: Plan) -> bool:
    return bool(step.usable) or any(check.blocking for check in plan.checks_on(step.name))


def _stages(steps: list[Step], plan: Plan) -> dict[str, int]:
    """A step's stage is its layer's, or a later one if it reads from that: no edge points back."""
    found: dict[str, int] = {}
    for step in steps:
        own = STAGES.index(_STAGE_OF_LAYER.get(step.layer, STAGES[-1]))
        found[step.name] = max([own, *(found.get(name, 0) for name in plan.ancestors[step.name])])
    return found


def _nearest(nodes: Outline, needs: set[str]) -> tuple[str, ...]:
    """Leave out the edges that others imply."""
    implied = upstream(nodes, needs)
    return tuple(name for name in nodes if name in needs - implied)
