"""Progress in a notebook: one line of HTML that changes, so it needs no widgets."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from pipelines.watcher import Watcher

_SECONDS_BETWEEN_UPDATES = 0.2


class NotebookProgress(Watcher):
    def __init__(self, title: str) -> None:
        from IPython.display import display

        self._title = title
        self._started, self._total = 0, 1  # steps
        self._updated = 0.0
        self._display: Any = display({"text/plain": ""}, raw=True, display_id=True)
        self._show(title)

    def say(self, message: str) -> None:
        print(message)

    def begin(self, title: str) -> None:
        self._title, self._started = title, 0

    def step(self, name: str, total: int) -> None:
        self._started, self._total = self._started + 1, total
        self._show(f"{self._title}: {name}")

    def advance(self, task: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._updated >= _SECONDS_BETWEEN_UPDATES:
            self._show(f"{task}: {done:,}" + (f" of {total:,}" if total else ""))

    def clear(self) -> None:
        self._display.update({"text/plain": "", "text/html": ""}, raw=True)

    def _show(self, text: str) -> None:
        bar = f'<progress value="{self._started}" max="{self._total}"></progress> {escape(text)}'
        self._display.update({"text/plain": text, "text/html": bar}, raw=True)
        self._updated = time.monotonic()


@contextmanager
def watching(given: Watcher | None, title: str) -> Iterator[Watcher]:
    """Yield the caller's watcher, or else one that shows progress if this is a notebook."""
    ipython = sys.modules.get("IPython")
    if given or not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        yield given or Watcher()
        return
    progress = NotebookProgress(title)
    try:
        yield progress
    finally:
        progress.clear()
