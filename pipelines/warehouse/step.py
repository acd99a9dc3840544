"""What a build is made of: steps, which each make one relation, and checks on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pipelines.warehouse.build import Build

StepKind = Literal["table", "view", "macro"]


@dataclass(frozen=True)
class Step:
    """How to make one relation. A change to its definition, code, inputs or deps remakes it."""

    name: str
    """As SQL takes it unquoted: `training`, or in another schema `validation.training`."""
    layer: str
    description: str
    definition: str
    """The SQL, or the settings as JSON."""
    make: Callable[["Build"], None]
    kind: StepKind = "table"
    language: Literal["sql", "json"] = "json"
    deps: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    """What each column means."""
    published: bool = True
    uses: tuple[str, ...] = ()
    """Modules that `make` runs without importing them, such as a recommender's own."""
    usable: str | None = None
    """For a step that reads an input: SQL for whether a row counts when guarding its size."""

    @property
    def modules(self) -> tuple[str, ...]:
        """Where its code starts. All that these import counts as its code too."""
        make = self.make.func if isinstance(self.make, partial) else self.make
        return make.__module__, *self.uses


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
    is_thread_safe: bool = False
    """Whether two of its steps may be made at once, once the sources are read."""
    last: frozenset[str] = frozenset()
    """The steps that come after all the others, even those that they do not read."""

    def checks_on(self, step: str) -> list[Check]:
        return [check for check in self.checks if check.step == step]

    @cached_property
    def main(self) -> dict[str, Step]:
        """The steps outside the other schemas, which repeat the same SQL for other purposes."""
        return {name: step for name, step in self.steps.items() if "." not in name}

    @cached_property
    def ancestors(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, step in self.steps.items():
            found[name] = set(step.deps).union(*(found[dep] for dep in step.deps))
        return found
