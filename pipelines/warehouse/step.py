"""What a build is made of: steps, which each make one relation, and checks on them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pipelines.warehouse.build import Build

Kind = Literal["table", "view", "macro"]


@dataclass(frozen=True)
class Step:
    """How to make one relation. It is made again when its definition, inputs or deps change."""

    name: str
    layer: str
    description: str
    definition: str
    """The SQL, or the settings as JSON."""
    make: Callable[["Build"], None]
    kind: Kind = "table"
    language: Literal["sql", "json"] = "json"
    deps: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    """What each column means."""
    published: bool = True


@dataclass(frozen=True)
class Check:
    """A query that returns one sentence for each problem that it finds with a step's relation."""

    name: str
    step: str
    description: str
    sql: str
    deps: tuple[str, ...]
    blocking: bool


@dataclass(frozen=True)
class Plan:
    steps: Mapping[str, Step]
    """By name, each after its deps."""
    checks: tuple[Check, ...]

    def checks_on(self, step: str) -> list[Check]:
        return [check for check in self.checks if check.step == step]

    @cached_property
    def ancestors(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, step in self.steps.items():
            found[name] = set(step.deps).union(*(found[dep] for dep in step.deps))
        return found

    def nearest(self, names: Collection[str]) -> list[str]:
        """Drop the steps that others among `names` depend on, which keeps the graph legible."""
        implied = set[str]().union(*(self.ancestors[name] for name in names))
        return [name for name in names if name not in implied]
