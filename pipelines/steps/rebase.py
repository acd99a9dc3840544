"""Runs a relation's SQL on other inputs, so that folds of every purpose share one definition."""

from pipelines.warehouse.step import Plan


def rebased(plan: Plan, target: str, **substitutes: str) -> str:
    """Return a subquery for `target` in which each named relation is replaced by a query."""
    between = {
        name: step.definition
        for name, step in plan.steps.items()
        if name in {target, *plan.ancestors[target]} - substitutes.keys()
        and plan.ancestors[name] & substitutes.keys()
    }
    needed, parts = {target}, substitutes | between
    for name in reversed(between):
        if name in needed:
            needed.update(plan.steps[name].deps)
    ctes = (f"{name} as not materialized (\n{parts[name]}\n)" for name in parts if name in needed)
    return f"(with {', '.join(ctes)} from {target})" if target in parts else target
