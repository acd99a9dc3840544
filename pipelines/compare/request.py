"""What a comparison is asked to show. It is checked against the studies before any of them runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from pipelines.study.metrics import Metric
from pipelines.study.study import Study
from recsys.errors import Problem
from recsys.settings import require_offered

MAX_SEEDS = 100
_COVERAGE = {"ucov": "UCOV", "ccov": "CCOV"}
_USUAL = ("ndcg", "recall")


@dataclass(frozen=True)
class Request:
    seeds: int
    metrics: Sequence[str]
    """By default each study's primary metric, nDCG and recall."""
    cutoffs: Sequence[int]
    """By default each study's primary cutoff."""
    model: str | None
    """The recommender whose gain over the strongest of the rest is shown."""

    def require_met_by(self, studies: Sequence[Study]) -> None:
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise Problem(f"seeds is {self.seeds}, but it should be from 1 to {MAX_SEEDS}")
        _require_one_meaning(studies)
        for metric in self.metrics:
            require_offered(
                "metric", metric, [name for study in studies for name in _labels(study)]
            )
        if self.model is not None:
            require_offered(
                "model", self.model, [name for study in studies for name in _models(study)]
            )
        for study in studies:
            if missing := [k for k in self.cutoffs if k not in study.protocol.cutoffs]:
                raise Problem(
                    f"{study.name} has the cutoffs {list(study.protocol.cutoffs)}, and not "
                    f"{missing[0]}; add it to protocol.cutoffs, or choose others"
                )

    def measures(self, study: Study, studies: Sequence[Study]) -> list[dict[str, Any]]:
        """Return the table's columns that the study has, and its primary one."""
        labels, primary = _labels(study), study.protocol.primary_metric
        columns = self._columns(studies)
        shown = [column for column in columns if _has(study, *column)]
        return [
            {
                "study": study.name,
                "metric": metric,
                "k": k,
                "measure": f"{labels[metric]}@{k}",
                "nth": [*columns, primary].index((metric, k)) + 1,
                "is_shown": (metric, k) in shown,
                "is_primary": (metric, k) == primary,
            }
            for metric, k in dict.fromkeys([*shown, primary])
        ]

    def lacked_by(self, study: Study, studies: Sequence[Study]) -> list[str]:
        """Return what the table shows for other studies, and cannot show for this one."""
        columns = self._columns(studies)
        lacks = [f"the metric {metric}" for metric, _ in columns if metric not in _labels(study)]
        lacks += [f"the cutoff {k}" for _, k in columns if k not in study.protocol.cutoffs]
        if self.model is not None and self.model not in _models(study):
            lacks.append(f"the recommender {self.model}")
        return list(dict.fromkeys(lacks))

    def _columns(self, studies: Sequence[Study]) -> list[tuple[str, int]]:
        columns = (
            (metric, k)
            for primary, cutoff in (study.protocol.primary_metric for study in studies)
            for metric in self.metrics or [primary, *_USUAL]
            for k in self.cutoffs or [cutoff]
        )
        return list(dict.fromkeys(columns))


def require_distinct(studies: Sequence[str]) -> None:
    """Case does not count, as names become those of folders."""
    if not studies:
        raise Problem("name at least one study to compare")
    names = [name.lower() for name in studies]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Problem(f'two of the studies are named "{repeated[0]}"; give each its own name')


def _require_one_meaning(studies: Sequence[Study]) -> None:
    """A metric's name is a column of the database, and its label one of the tables."""
    metrics = [metric for study in studies for metric in study.protocol.measured.values()]
    for one, other in combinations(metrics, 2):
        if one.name == other.name and _query(one) != _query(other):
            raise Problem(
                f'{one.path} and {other.path} differ, but both are the metric "{one.name}"; '
                "rename one, or use one file for both studies"
            )
        if one.name != other.name and one.label == other.label:
            raise Problem(
                f'{one.path} and {other.path} both have the label "{one.label}"; change one'
            )


def _query(metric: Metric) -> list[str]:
    return re.sub(r"(?m)^\s*--.*", "", metric.sql).split()


def _has(study: Study, metric: str, k: int) -> bool:
    return metric in _labels(study) and k in study.protocol.cutoffs


def _labels(study: Study) -> dict[str, str]:
    return {name: metric.label for name, metric in study.protocol.measured.items()} | _COVERAGE


def _models(study: Study) -> list[str]:
    return [member.name for member in study.members if member.answers(study.protocol.tests_repeats)]
