"""The one part of the paired tests that SQL lacks: Student's distribution."""

from pipelines.steps.sql import GLOSSARY
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step
from pipelines.warehouse.tables import Column, create_table

_COLUMNS = {
    "a": Column("varchar", GLOSSARY["a"]),
    "b": Column("varchar", GLOSSARY["b"]),
    "p": Column("double", "The two-sided p-value of the paired t-test."),
    "critical": Column("double", "The standard errors in half of a 95% interval."),
}


def significance_step() -> Step:
    return Step(
        name="t_tests",
        layer="analysis",
        description="Student's t for each paired difference. One row per pair.",
        definition='{"level": 0.95}',
        make=_make,
        deps=("paired_differences",),
        columns={name: column.meaning for name, column in _COLUMNS.items()},
        published=False,
    )


def _make(build: Build) -> None:
    from scipy.special import stdtr, stdtrit

    pairs = build.db.rows(
        "select a, b, greatest(test_users - 1, 1), "
        "if(difference = 0, 0, coalesce(abs(difference) / standard_error, 0)) "
        "from paired_differences"
    )
    rows = [
        {"a": a, "b": b, "p": 2 * stdtr(freedom, -t), "critical": stdtrit(freedom, 0.975)}
        for a, b, freedom, t in pairs
    ]
    create_table(build.db, "t_tests", _COLUMNS, rows)
