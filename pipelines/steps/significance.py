"""The one part of the paired tests that SQL lacks: Student's distribution."""

import numpy as np
import polars as pl

from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Step

_COLUMNS = {
    "p": "The two-sided p-value of the paired t-test.",
    "critical": "The standard errors in half of a 95% interval.",
}


def significance_steps() -> list[Step]:
    return [
        t_tests_step("t_tests", "paired_differences"),
        t_tests_step("situation_t_tests", "situation_differences"),
    ]


def t_tests_step(name: str, differences: str) -> Step:
    def make(build: Build) -> None:
        from scipy.special import stdtr, stdtrit

        pairs = build.db.frame(
            "select *, if(difference = 0, 0, coalesce(abs(difference) / standard_error, 0)) as t "
            f"from {differences}"
        )
        freedom = np.maximum(pairs["test_users"].to_numpy() - 1, 1)
        tested = pairs.with_columns(
            p=pl.Series(2 * stdtr(freedom, -pairs["t"].to_numpy())),
            critical=pl.Series(stdtrit(freedom, 0.975)),
        )
        with build.db.viewing(tested) as frame:
            build.db.run(f"create table {name} as from {frame}")

    return Step(
        name=name,
        layer="analysis",
        description=f"The rows of {differences}, each with Student's t-test.",
        definition='{"level": 0.95}',
        make=make,
        deps=(differences,),
        columns=_COLUMNS,
        published=False,
    )
