"""The runs that were started for one cause, and whether to try once more."""

from dataclasses import dataclass
from itertools import takewhile
from time import time
from typing import Self

import dagster as dg

from pipelines.assets.keys import asset_key
from pipelines.assets.outline import Outline, outline
from pipelines.service.loaded import Loaded
from pipelines.steps import plan
from recsys.errors import Problem

CAUSE = "recsys/cause"
_CLICKED = "__ASSET_JOB"  # the job of a run that is started from the graph
_WAITS = (1, 8, 64)  # before each further try, in units of quiet_seconds


@dataclass(frozen=True)
class Attempts:
    loaded: Loaded
    records: list[dg.RunRecord]
    """The study's latest runs, newest first."""

    @classmethod
    def of(cls, instance: dg.DagsterInstance, loaded: Loaded) -> Self:
        records = [
            record
            for job in (loaded.job, _CLICKED)
            for record in instance.get_run_records(dg.RunsFilter(job_name=job), len(_WAITS) + 1)
            if loaded.is_in(record.dagster_run)
        ]
        return cls(loaded, sorted(records, key=lambda record: -record.storage_id))

    @property
    def status(self) -> dg.DagsterRunStatus | None:
        return self.records[0].dagster_run.status if self.records else None

    @property
    def cause(self) -> str | None:
        return self.records[0].dagster_run.tags.get(CAUSE) if self.records else None

    @property
    def has_failed(self) -> bool:
        return self.status == dg.DagsterRunStatus.FAILURE

    @property
    def is_under_way(self) -> bool:
        return bool(self.records) and not self.records[0].dagster_run.is_finished

    def retry(self) -> dg.RunRequest | dg.SkipReason:
        """Follow a failed run with another, after a wait. A restart starts the count again."""
        failures = list(takewhile(self._is_same_failure, self.records))
        if len(failures) > len(_WAITS):
            return dg.SkipReason(f"The refresh failed {len(failures)} times. Its runs say why.")
        if failures:
            wait = _WAITS[len(failures) - 1] * self.loaded.refresh.quiet_seconds
            if (left := (failures[0].end_time or 0) + wait - time()) > 0:
                return dg.SkipReason(f"The refresh failed. The next try is in {left:.0f} s.")
        return self.request(str(self.cause))

    def request(self, cause: str) -> dg.RunRequest:
        """If the graph is out of date, run only `results`, which makes whatever it needs."""
        try:
            is_current = _shape(self.loaded.nodes) == _shape(outline(plan(self.loaded.reread())))
        except (Problem, OSError):  # the run will say so
            is_current = False
        if is_current:
            return dg.RunRequest(tags={CAUSE: cause})
        results = [asset_key(self.loaded.name)]
        return dg.RunRequest(tags={CAUSE: cause}, asset_selection=results, asset_check_keys=[])

    def _is_same_failure(self, record: dg.RunRecord) -> bool:
        run, is_recent = record.dagster_run, (record.end_time or 0) > self.loaded.at
        return run.is_failure and is_recent and run.tags.get(CAUSE) == self.cause


def _shape(nodes: Outline) -> object:
    return {name: (node.parents, node.checks) for name, node in nodes.items()}
