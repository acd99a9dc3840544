"""What a comparison is asked to show. It is checked against the studies before any of them runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from pipelines.study.study import Study
from recsys.errors import Problem
from recsys.settings import require_known

MAX_SEEDS = 100
_COVERAGE = {"ucov": "UCOV", "ccov": "CCOV"}
_USUAL = ("ndcg", "recall")


@dataclass(frozen=True)
class Request:
    seeds: int
    metrics: Sequence[str]
    """By default the study's primary metric, nDCG and recall."""
    cutoffs: Sequence[int]
    """By default the study's primary cutoff."""
    model: str | None
    """The recommender whose gain over the strongest of the rest is shown."""

    def require_met_by(self, studies: Sequence[Study]) -> None:
        if not 1 <= self.seeds <= MAX_SEEDS:
            raise Problem(f"seeds is {self.seeds}, but it should be from 1 to {MAX_SEEDS}")
        for metric in self.metrics:
            _require("metric", metric, [name for study in studies for name in _labels(study)])
        if self.model is not None:
            _require("model", self.model, [name for study in studies for name in _models(study)])
        for study in studies:
            if missing := [k for k in self.cutoffs if k not in study.protocol.cutoffs]:
                raise Problem(
                    f"{study.name} has the cutoffs {list(study.protocol.cutoffs)}, and not "
                    f"{missing[0]}; add it to protocol.cutoffs, or choose others"
                )

    def measures(self, study: Study) -> list[dict[str, Any]]:
        """Return those that were asked for and that the study has, and its primary one."""
        labels, primary = _labels(study), study.protocol.primary_metric
        shown = [
            (metric, k)
            for metric in self.metrics or [primary[0], *_USUAL]
            for k in self.cutoffs or [primary[1]]
            if metric in labels
        ]
        return [
            {
                "study": study.name,
                "metric": metric,
                "k": k,
                "measure": f"{labels[metric]}@{k}",
                "nth": nth,
                "is_shown": (metric, k) in shown,
                "is_primary": (metric, k) == primary,
            }
            for nth, (metric, k) in enumerate(dict.fromkeys([*shown, primary]), start=1)
        ]


def require_distinct(studies: Sequence[str]) -> None:
    """Case does not count, as names become those of folders."""
    if not studies:
        raise Problem("name at least one study to compare")
    names = [name.lower() for name in studies]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Problem(f'two of the studies are named "{repeated[0]}"; give each its own name')


def _labels(study: Study) -> dict[str, str]:
    return {name: metric.label for name, metric in study.protocol.measured.items()} | _COVERAGE


def _models(study: Study) -> list[str]:
    return [member.name for member in study.members if member.answers(study.protocol.tests_repeats)]


def _require(kind: str, name: str, known: Collection[str]) -> None:
    try:
        require_known(kind, name, dict.fromkeys(known))
    except ValueError as error:
        raise Problem(str(error)) from error
