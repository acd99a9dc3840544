"""How the assets of one Dagster run reach the warehouse."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import TypeVar

import dagster as dg

from pipelines.run import Run, mending
from pipelines.warehouse.faults import Corruption, explained_faults
from pipelines.watcher import Watcher
from recsys.errors import Problem

T = TypeVar("T")


class Runner:
    """Starts the run inside the first asset, which thus shows any failure to start."""

    def __init__(self, start: Callable[[], AbstractContextManager[Run]], watcher: Watcher) -> None:
        self._start, self._watcher, self._until_closed = start, watcher, ExitStack()
        self._run: Run | None = None

    def do(self, work: Callable[[Run], T]) -> T:
        """Fail the asset in our own words if the user can mend the cause."""
        try:
            return mending(lambda: self._attempt(work), self._watcher)
        except Problem as problem:
            raise dg.Failure(str(problem), allow_retries=False) from None

    def close(self) -> None:
        self._until_closed.close()

    def _attempt(self, work: Callable[[Run], T]) -> T:
        run = self._run = self._run or self._until_closed.enter_context(self._start())
        try:
            with explained_faults(run.folder.home):
                return work(run)
        except Corruption:
            self._run = None
            with self._until_closed:  # the run ends by this, and so discards its database
                raise
