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
    """Lends out a run that has been started elsewhere."""

    def __init__(self, run: Run | None = None) -> None:
        self._run = run

    def do(self, work: Callable[[Run], T]) -> T:
        """Fail the asset in our own words if the user can mend the cause."""
        try:
            return self._attempt(work)
        except Problem as problem:
            raise dg.Failure(str(problem), allow_retries=False) from None

    def _attempt(self, work: Callable[[Run], T]) -> T:
        assert self._run
        try:
            with explained_faults(self._run.folder.home):
                return work(self._run)
        except BaseException as error:
            self._run.failures.append(error)
            raise


class StartingRunner(Runner):
    """Starts the run inside the first asset, which thus shows any failure to start."""

    def __init__(self, start: Callable[[], AbstractContextManager[Run]], watcher: Watcher) -> None:
        super().__init__()
        self._start, self._watcher, self._until_closed = start, watcher, ExitStack()

    def close(self) -> None:
        self._run = None
        self._until_closed.close()

    def _attempt(self, work: Callable[[Run], T]) -> T:
        return mending(lambda: self._attempt_once(work), self._watcher)

    def _attempt_once(self, work: Callable[[Run], T]) -> T:
        self._run = self._run or self._until_closed.enter_context(self._start())
        try:
            return super()._attempt(work)
        except Corruption:
            self.close()  # which discards the private database
            raise
