"""Which code a module can run, read from its import statements, late ones included."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pipelines

ROOT = Path(pipelines.__file__).parents[1]
_PACKAGES = ("pipelines", "recsys")
# These import every algorithm or source. A step names the one that it runs, in `Step.uses`.
_REGISTRIES = ("recsys.algorithms", "pipelines.sources")
# These import the registries. Their own text counts; settings reach a step as its definition.
_SETTINGS = "pipelines.study."


@dataclass(frozen=True)
class Closure:
    own: dict[str, Path] = field(default_factory=dict)
    """Our modules' files."""
    foreign: set[str] = field(default_factory=set)
    """The top-level names of all other modules."""


def closure(modules: Iterable[str]) -> Closure:
    """Return some modules, and all that they import, directly or not."""
    found, waiting = Closure(), list(modules)
    roots = set(waiting)
    while waiting:
        module = waiting.pop()
        if (file := own_modules().get(module)) is None:
            found.foreign.add(module.partition(".")[0])
        elif module not in found.own and module not in _REGISTRIES:
            found.own[module] = file
            if module in roots or not module.startswith(_SETTINGS):
                waiting += _imported_by(module)
    return found


@cache
def own_modules() -> dict[str, Path]:
    """Return the file of each of our modules."""
    files = (file for package in _PACKAGES for file in (ROOT / package).rglob("*.py"))
    return {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
        for file in files
    }


def imported_by_script(file: Path) -> set[str]:
    """Return the top-level names that a user's file imports."""
    try:
        statements = list(_statements(file))
    except (SyntaxError, ValueError):  # then it was not run
        return set()
    return {module.partition(".")[0] for module, _ in statements}


@cache
def _imported_by(module: str) -> list[str]:
    return [_defining(source, name) for source, name in _absolute_statements(module)]


def _defining(module: str, name: str) -> str:
    """Return the module that `from module import name` depends on."""
    if f"{module}.{name}" in own_modules():
        return f"{module}.{name}"
    if module in _REGISTRIES:
        origins = (source for source, own in _absolute_statements(module) if own == name)
        return next(origins, module)
    return module


def _absolute_statements(module: str) -> Iterator[tuple[str, str]]:
    file = own_modules()[module]
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    return ((resolve_name(source, package), name) for source, name in _statements(file))


def _statements(file: Path) -> Iterator[tuple[str, str]]:
    """Yield the module of each import, and the name that is taken from it, if any."""
    for node in _outside_expressions(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((module, alias.name) for alias in node.names)


def _outside_expressions(node: ast.AST) -> Iterator[ast.AST]:
    """Expressions are most of a tree, and hold no import."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _outside_expressions(child)
