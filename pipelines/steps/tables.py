"""Steps that make a small table from values that are known when the study is planned."""

import json
from collections.abc import Sequence
from typing import Any

from pipelines.steps.sql import GLOSSARY
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table


def settings_table(
    name: str, description: str, rows: list[dict[str, Any]], /, **columns: Column
) -> Step:
    def make(build: Build) -> None:
        create_table(build.db, name, columns, rows)

    meanings = {column: spec.meaning for column, spec in columns.items()}
    return Step(name, "settings", description, json.dumps(rows, indent=2), make, columns=meanings)


def shared_columns(**types: str) -> dict[str, Column]:
    """Return columns whose meanings are in the glossary."""
    return {name: Column(kind, GLOSSARY[name]) for name, kind in types.items()}


def cutoffs_step(cutoffs: Sequence[int]) -> Step:
    description = "The list lengths at which everything is measured. One row per cutoff."
    rows = [{"k": k} for k in cutoffs]
    return settings_table("cutoffs", description, rows, **shared_columns(k="integer"))
