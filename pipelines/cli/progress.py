"""Progress on standard error: a bar in a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pipelines.cli.terminal import visible
from pipelines.watcher import Watcher

_SECONDS_BETWEEN_LINES = 30


@dataclass
class _LongTask:
    name: str
    started: float
    done_at_start: int
    logged: float

    def account(self, done: int, total: int | None, now: float) -> str:
        if not total:
            return f"{self.name}: {done:,}"
        text = f"{self.name}: {done:,} of {total:,}"
        if done <= self.done_at_start:
            return text
        seconds = (now - self.started) * (total - done) / (done - self.done_at_start)
        return f"{text}, about {timedelta(seconds=round(seconds))} left"


class TerminalProgress(Watcher):
    def __init__(
        self, bar: Progress, title: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._bar, self._clock = bar, clock
        self._task = bar.add_task(title, total=None)
        self._title = title
        self._started = 0
        self._long_bar = bar.add_task("", visible=False)
        self._long: _LongTask | None = None

    def say(self, message: str) -> None:
        self._bar.console.print(visible(message), markup=False, highlight=False, soft_wrap=True)

    def begin(self, title: str) -> None:
        self._title, self._started = title, 0

    def step(self, name: str, total: int) -> None:
        text = f"{self._title}: {name}"
        self._bar.update(
            self._task, description=visible(text), completed=self._started, total=total
        )
        self._bar.update(self._long_bar, visible=False)
        self._started += 1
        self._long = None
        if self._bar.disable:
            self.say(f"[{self._started}/{total}] {text}")

    def advance(self, task: str, done: int, total: int | None) -> None:
        now = self._clock()
        if not self._long or self._long.name != task:
            self._long = _LongTask(task, started=now, done_at_start=done, logged=now)
            self._bar.reset(self._long_bar, visible=True)
        text = self._long.account(done, total, now)
        self._bar.update(
            self._long_bar, description=visible(text), completed=100 * done / total if total else 0
        )
        if self._bar.disable and now - self._long.logged >= _SECONDS_BETWEEN_LINES:
            self._long.logged = now
            self.say(text)


@contextmanager
def terminal_progress(title: str) -> Iterator[TerminalProgress]:
    # The bar is drawn with escapes, so it bypasses `harmless_output`.
    console = Console(file=sys.__stderr__ if sys.stderr.isatty() else sys.stderr)
    with Progress(
        SpinnerColumn(),
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        yield TerminalProgress(bar, title)
