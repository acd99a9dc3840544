"""Builds the same SQL again for each purpose, in a schema of its own.

A purpose has a few steps of its own, such as `stage` or `question`. Whatever reads one of them is
built in that schema too, unchanged, and everything else is found in `main`, which is the test's.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias, get_args

from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step

Stage: TypeAlias = Literal["test", "validation", "live"]
"""Which of a split's folds: each stage has its own training data."""
Purpose: TypeAlias = Literal["test", "other", "everyone", "sample", "validation", "live", "alike"]
"""`other` is the question that is not tuned for, `everyone` includes newcomers, and `sample`
scores the curve's lists. All three are asked of the test's folds. `alike` is "more like this": its
lists are for items, whose codes stand where the users' would."""

LISTED_FOR: dict[Stage, tuple[Purpose, ...]] = {
    "test": ("test", "other", "everyone"),
    "validation": ("validation",),
    "live": ("live",),
}


def code_of(purpose: Purpose) -> int:
    """Return its number in tables of lists, which take twice as long to write with names."""
    return get_args(Purpose).index(purpose)


def qualified(purpose: Purpose, name: str) -> str:
    """Return how a step's deps name a purpose's relation, wherever it turns out to be."""
    return f"{'main' if purpose == 'test' else purpose}.{name}"


def relation(build: Build, purpose: Purpose, name: str) -> str:
    """Return how SQL names a purpose's relation."""
    return own if (own := f"{purpose}.{name}") in build.plan.steps else name


class Schemas:
    """Every step that could be built, by its full name."""

    def __init__(self, main: Iterable[Step], own: Mapping[str, Iterable[Step]]) -> None:
        self.main = {step.name: step for step in main}
        self._own = {schema: {step.name: step for step in own[schema]} for schema in own}
        self._places: dict[tuple[str, str], str] = {}

    def find(self, name: str, schema: str = "main") -> str:
        """Return the full name of what a step in `schema` means by `name`."""
        if "." in name:
            schema, name = name.split(".")
        if (schema, name) not in self._places:
            is_own = schema != "main" and (
                name in self._own[schema]
                or any(
                    "." not in dep and self.find(dep, schema) != dep for dep in self.main[name].deps
                )
            )
            self._places[schema, name] = f"{schema}.{name}" if is_own else name
        return self._places[schema, name]

    def step(self, full_name: str) -> Step:
        schema, _, name = full_name.rpartition(".")
        step = self._own.get(schema, {}).get(name) or self.main[name]
        deps = tuple(dict.fromkeys(self.find(dep, schema or "main") for dep in step.deps))
        return replace(step, name=full_name, deps=deps, published=step.published and not schema)
