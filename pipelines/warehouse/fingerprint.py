"""Digests that change whenever a result could."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pipelines
from pipelines.warehouse.imports import ROOT, closure, own_modules
from pipelines.warehouse.libraries import Versions, libraries_behind, libraries_holding

_SOURCE_TYPES = {".py", ".sql", ".toml", ".html", ".css", ".js", ".jinja"}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def libraries_of(modules: Iterable[str]) -> Versions:
    """Return the version of each library that some modules can reach."""
    return libraries_behind(closure(modules).foreign)


@cache
def modules_fingerprint(*modules: str) -> str:
    """Cover some modules, and all the code and libraries that they can reach."""
    hashes = [(name, _source_hash(file)) for name, file in sorted(closure(modules).own.items())]
    return digest(hashes, libraries_of(modules))


@cache
def source_fingerprint() -> str:
    """Cover all our code, SQL and templates. It parses nothing, so it is quick."""
    roots = ROOT / "recsys", ROOT / "pipelines", pipelines.SQL
    files = (file for root in roots for file in sorted(root.rglob("*")))
    return digest(
        [(file.name, _source_hash(file)) for file in files if file.suffix in _SOURCE_TYPES]
    )


@cache
def code_fingerprint() -> str:
    """Cover all our code, and the libraries that the recommenders compute with."""
    algorithms = (module for module in own_modules() if module.startswith("recsys."))
    return digest(source_fingerprint(), libraries_holding(closure(algorithms).foreign))


@cache
def _source_hash(file: Path) -> str:
    """A process runs the code that it started with, whatever is edited meanwhile."""
    return file_hash(file)
