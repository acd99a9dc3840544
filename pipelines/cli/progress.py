"""Progress on standard error: a bar in a terminal, plain lines in a log."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pipelines.watcher import Watcher


class TerminalProgress(Watcher):
    def __init__(self, bar: Progress, title: str) -> None:
        self._bar = bar
        self._task = bar.add_task(title, total=None)
        self._title = title
        self._started = 0

    def say(self, message: str) -> None:
        self._bar.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def step(self, name: str, total: int) -> None:
        text = f"{self._title}: {name}"
        self._bar.update(self._task, description=text, completed=self._started, total=total)
        self._started += 1
        if self._bar.disable:
            self.say(f"[{self._started}/{total}] {text}")


@contextmanager
def terminal_progress(title: str) -> Iterator[TerminalProgress]:
    console = Console(stderr=True)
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
