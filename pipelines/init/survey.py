"""The columns of the interactions, while init decides what each is for."""

from dataclasses import dataclass, field
from functools import cached_property

from pipelines.init.column import ColumnProfile
from pipelines.init.draft import LEFT_OUT, Section
from pipelines.init.sample import Sample
from pipelines.init.upload import Upload
from pipelines.warehouse.database import Database

_NEARLY_ALL = 0.95


@dataclass
class Survey:
    sample: Sample
    section: Section
    user: ColumnProfile
    item: ColumnProfile
    doubts: list[str] = field(default_factory=list)
    """Questions that must be answered before a study can be written."""
    returns: dict[str, str] = field(default_factory=dict)
    """By column, a filter for the rows that take back an earlier one, as a refund does."""
    _owners: dict[str, str | None] = field(default_factory=dict)

    @property
    def upload(self) -> Upload:
        return self.sample.upload

    @property
    def db(self) -> Database:
        return self.sample.db

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        """They have only the rows with both ids, which a row of totals lacks."""
        rows = self.sample.in_full(having=[self.user.name, self.item.name])
        return {name: ColumnProfile(name, rows) for name in rows.names}

    @property
    def undecided(self) -> list[ColumnProfile]:
        return [column for name, column in self.columns.items() if name not in self.section.fates]

    def named(self, key: str) -> ColumnProfile | None:
        """Return the column that the user has given for a key."""
        return self.columns[self.sample.given_column(key)] if self.upload.given.get(key) else None

    def owner(self, column: ColumnProfile) -> str | None:
        """Return "item" or "user" if a column says something of one of them, not of the row."""
        if column.name not in self._owners:
            if column.is_fixed_by(self.item, self.user):
                self._owners[column.name] = "item"
            elif column.is_fixed_by(self.user, self.item):
                self._owners[column.name] = "user"
            else:
                self._owners[column.name] = None
        return self._owners[column.name]

    def marks_some_rows(self, column: ColumnProfile) -> bool:
        """Return whether having a value may itself be the outcome, as with a date of return."""
        # A 0 that is not the commonest value of a full column is only a step of its scale.
        is_a_step = 0 in column.numbers and column.values[0].number != 0 and column.fill == 1
        return (
            0 < column.marked_share < _NEARLY_ALL
            and not is_a_step
            and not column.is_fixed_by(self.item, self.user, as_mark=True)
            and not column.is_fixed_by(self.user, self.item, as_mark=True)
        )

    def use(self, key: str, column: ColumnProfile, why: str = "") -> None:
        self.section.set(key, column.name)
        self.section.record(column.name, key, why)

    def may_filter(self, column: ColumnProfile) -> bool:
        """The user has the last word on a column, by naming it in a `where` or keeping all rows."""
        keeps_all = self.upload.given.get("where") == ""
        return not (keeps_all or column.name in self.sample.mentioned("where"))

    def keep_only(self, column: ColumnProfile, condition: str, why: str, returns: str = "") -> None:
        """Add a condition to `where`, after any that the user has given.

        `returns` is a filter for those of the dropped rows that take back an earlier row.
        """
        if not self.may_filter(column):
            return
        own = self.upload.given.get("where")
        earlier = self.section.keys.get("where", own)
        if earlier and earlier == own:
            earlier = f"({own})"
        self.section.set("where", f"{earlier} and {condition}" if earlier else condition)
        self.section.record(column.name, "where", why)
        if returns:
            self.returns[column.name] = returns

    def ask(self, column: ColumnProfile, question: str, query: str | None = None) -> None:
        self.section.ask(column.name, question, query)

    def doubt(self, question: str, *about: str) -> None:
        """Write no study until a question is answered. Later steps pass over its columns."""
        self.doubts.append(question)
        for name in about:
            self.section.record(name, LEFT_OUT)
