"""Stops a truncated export from replacing good results."""

from functools import cached_property

from pipelines.warehouse.database import Database
from pipelines.warehouse.folder import StudyFolder
from pipelines.warehouse.history import last_activities
from pipelines.warehouse.manifest import Manifest
from pipelines.warehouse.step import Step
from recsys.errors import Problem


class ShrinkGuard:
    """An input is known by its role, the step that reads it, as its files may move."""

    def __init__(self, folder: StudyFolder, *, accepting: bool) -> None:
        self._folder, self.accepting = folder, accepting
        self.usable: dict[str, int] = {}
        """The usable rows of each input that has passed."""

    def check(self, db: Database, step: Step) -> None:
        """Stop if an input is empty, or has shrunk by half since the last publication."""
        if step.usable is None or step.name in self.usable:
            return
        rows, usable = db.rows(f"select count(*), count_if({step.usable}) from {step.name}")[0]
        if not self.accepting and (finding := self._finding(step.name, rows, usable or 0)):
            more = ", ..." if len(step.inputs) > 1 else ""
            source = f"{step.name} ({step.inputs[0]}{more})" if step.inputs else step.name
            raise Problem(f"{source} has {finding}, so nothing was written. {self._advice()}")
        self.usable[step.name] = usable or 0

    def _advice(self) -> str:
        op = f"{self._folder.path.name.replace('-', '_')}__results"
        return (
            "If that is right, use `recsys run --accept-shrink`. In the UI, open the "
            "launchpad from the menu beside Materialize all, and enter "
            f"ops: {{{op}: {{config: {{accept_shrink: true}}}}}}"
        )

    def _finding(self, role: str, rows: int, usable: int) -> str | None:
        counted = f"{rows:,} rows" if usable == rows else f"{usable:,} usable rows of {rows:,}"
        if role in self._last.usable:
            before = self._last.usable[role]
            return f"{counted}, down from {before:,}" if _halved(usable, before) else None
        read = {key.partition(" ")[0]: size for key, size in self._last.sizes.items()}
        if _halved(rows, read.get(role, 0)):
            return f"{rows:,} rows, down from {read[role]:,}"
        if role != "raw_interactions":
            return counted if rows == 0 and role not in read else None
        # With no count of usable rows, history gives a floor: each activity took at least one.
        floor = last_activities(self._folder)
        return f"{counted}, down from at least {floor:,}" if _halved(usable, floor) else None

    @cached_property
    def _last(self) -> Manifest:
        manifests = map(Manifest.if_sound, reversed(self._folder.publications()))
        return next(filter(None, manifests), Manifest(fingerprint="", headline=""))


def _halved(now: int, before: int) -> bool:
    return before > 0 and now <= before / 2
