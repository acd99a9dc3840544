"""How a run tells whoever started it what is going on."""


class Watcher:
    """Ignores everything; the terminal and Dagster override what they show."""

    def say(self, message: str) -> None:
        """Something that the user should read."""

    def begin(self, title: str) -> None:
        """The next of several runs begins, and its steps are counted anew."""

    def step(self, name: str, total: int) -> None:
        """One of the run's `total` steps begins."""

    def advance(self, task: str, done: int, total: int | None) -> None:
        """A long task inside a step, such as a download, has got this far."""
