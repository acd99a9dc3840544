"""The installed libraries behind an import, and their versions."""

import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata

from pipelines.warehouse.imports import closure, own_modules

Versions = dict[str, str]
"""By distribution."""
PROJECT = "recsys-compare"


def libraries_behind(modules: Iterable[str]) -> Versions:
    """Return Python, the distributions that hold some top-level modules, and all that they need."""
    imported = _distributions(modules)
    backends = {extra for name in imported for extra in _requirements(name, optional=True)}
    found = {"python": platform.python_version()}
    waiting = [*imported, *(backends & _never_imported())]
    while waiting:
        if (name := waiting.pop()) not in found and (version := _version(name)):
            found[name] = version
            waiting += _requirements(name, optional=False)
    return dict(sorted(found.items()))


def libraries_holding(modules: Iterable[str]) -> Versions:
    """Return only the distributions that hold some top-level modules."""
    return {name: metadata.version(name) for name in sorted(_distributions(modules))}


def are_installed(versions: Versions) -> bool:
    return all(_version(name) == version for name, version in versions.items())


@cache
def _never_imported() -> set[str]:
    """What we require and do not import is there for another library, as lxml is for bs4."""
    imported = _distributions(closure(own_modules()).foreign)
    return _requirements(PROJECT, optional=False) - imported


def _distributions(modules: Iterable[str]) -> set[str]:
    holders = _holders()
    return {_normal(name) for module in modules for name in holders.get(module, ())} - {PROJECT}


_holders = cache(metadata.packages_distributions)


@cache
def _requirements(distribution: str, *, optional: bool) -> set[str]:
    lines = metadata.requires(distribution) or ()
    chosen = (line for line in lines if ("extra" in line.partition(";")[2]) == optional)
    return {_normal(re.split(r"[^\w.-]", line)[0]) for line in chosen}


@cache
def _version(distribution: str) -> str | None:
    if distribution == "python":
        return platform.python_version()
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _normal(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()
