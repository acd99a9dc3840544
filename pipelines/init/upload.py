"""What the user has given init for one table of the study file: a file or a query, and flags."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from pipelines.sources.files import File
from pipelines.sources.tables.layout import Layout, NeedsSetting
from recsys.errors import Problem

F = TypeVar("F", bound=File)

EXPRESSION_KEYS = ("where", "target", "value", "weight")
COLUMN_KEYS = ("user", "item", "id", "rating", "time", "order", "released", "title")


@dataclass(frozen=True)
class Upload:
    table: str
    """Of the study file: interactions or items."""
    path: Path | None
    """None if `given` has a query."""
    given: Mapping[str, Any]
    """The flags, as keys of that table. "" asks for a key to be left out."""
    folder: Path = field(default_factory=Path.cwd)
    """Where the study file will be, from which paths start."""

    @property
    def source(self) -> dict[str, str]:
        """The keys that say where the rows are."""
        if self.path:
            return {"path": _near(self.path, self.folder)}
        return {key: self.given[key] for key in ("query", "database") if self.given.get(key)}

    def as_query(self, query: str) -> "Upload":
        return replace(self, path=None, given={**self.given, "query": query})

    def flag(self, key: str) -> str:
        if key == "attributes":
            return "--attribute"
        has_twin = key in (*Layout.model_fields, "id", "query", "database")
        prefix = "items-" if self.table == "items" and has_twin else ""
        return f"--{prefix}{key.replace('_', '-')}"

    @property
    def header_advice(self) -> str:
        example = "item_id,title" if self.table == "items" else "user_id,item_id,rating,time"
        return f"If it has no header, name its columns, as in {self.flag('columns')} {example}"

    def settings(self, kind: type[F], keys: Mapping[str, Any]) -> F:
        known = {key: value for key, value in keys.items() if key in kind.key_names()}
        try:
            return kind.model_validate(known, context={"folder": self.folder})
        except ValidationError as error:
            first = error.errors()[0]
            place = f"{self.flag(str(first['loc'][0]))}: " if first["loc"] else ""
            # The cause would quote the input, which may be a database's URL given by mistake.
            raise Problem(place + first["msg"].removeprefix("Value error, ")) from None

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Ask for a flag where a run would ask for a key."""
        try:
            yield
        except NeedsSetting as need:
            choices = (self._spelled(need.key, choice) for choice in need.choices)
            raise Problem(f"{need.cause}. Pass {' or '.join(choices)}") from need

    def _spelled(self, key: str, value: object) -> str:
        values = value if isinstance(value, list) else [value]
        texts = (str(one).lower() if isinstance(one, bool) else str(one) for one in values)
        return " ".join(f"{self.flag(key)} {shlex.quote(text)}" for text in texts)


def _near(path: Path, folder: Path) -> str:
    """A path is relative, so that the two can move together, unless they lie far apart."""
    below_root = folder.parents[:-1]
    is_near = any(path.is_relative_to(above) for above in [folder, *below_root[:2]])
    return Path(os.path.relpath(path, folder) if is_near else path).as_posix()
