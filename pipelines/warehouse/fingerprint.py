"""Digests that change whenever a result could."""

import hashlib
import json
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path

import pipelines
import recsys

_PACKAGES = ("recsys-compare", "duckdb", "numba", "numpy", "polars", "scikit-learn", "scipy")
_EXTRAS = ("irspack", "onnxruntime", "tokenizers")
_SOURCE_TYPES = {".py", ".sql", ".toml", ".html", ".css"}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def package_versions() -> dict[str, str]:
    extras = {name: next(iter(distributions(name=name)), None) for name in _EXTRAS}
    installed = {name: found.version for name, found in extras.items() if found}
    return {name: version(name) for name in _PACKAGES} | installed


@cache
def code_fingerprint() -> str:
    """Cover our code, our SQL and the libraries that compute results."""
    roots = Path(recsys.__file__).parent, Path(pipelines.__file__).parent, pipelines.SQL
    files = (file for root in roots for file in sorted(root.rglob("*")))
    hashes = [(file.name, file_hash(file)) for file in files if file.suffix in _SOURCE_TYPES]
    return digest(hashes, package_versions())
