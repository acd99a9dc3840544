"""Steps and checks from the files under sql/.

A file is one SELECT, named as its relation. Its opening comment is the description, except for
`-- column: meaning` lines and one line that says what to make of it:

    (none)                      a view
    -- @table                   a table
    -- @private view            a view, or a table, that stays out of the results
    -- @private table by fold   one that is filled a few folds at a time, to keep a join in memory
    -- @macro a, b              a table macro with these parameters
    -- @error on NAME           a check that stops the run
    -- @warning on NAME         a check that does not

A file in a split's folder, or a purpose's, replaces the general one of its name.
"""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import cast

from pipelines import SQL
from pipelines.steps.parse import relations_read
from pipelines.study.protocol import Protocol
from pipelines.warehouse.build import Build
from pipelines.warehouse.step import Check, Step, StepKind
from recsys.errors import Problem

_SPLITS_OWN = ("known_events", "due_events")
_COMPARISON = SQL / "compare"
_CHECKS = ("error", "warning")
_BATCHES = """
    select min(fold), max(fold)
    from (select fold, sum(users) over (order by fold) // 1000 as batch from folds)
    group by batch
"""
GLOSSARY: dict[str, str] = tomllib.loads((SQL / "columns.toml").read_text("utf-8"))


@dataclass(frozen=True)
class _File:
    path: Path
    text: str
    description: str
    columns: dict[str, str]
    directive: str
    argument: str
    deps: tuple[str, ...]


def sql_steps(protocol: Protocol, attributes: Sequence[str]) -> list[Step]:
    metrics = {name: metric.meaning for name, metric in protocol.measured.items()}
    content = {name: f'The attribute "{name}", as in the input.' for name in attributes}
    return [
        _step(file, content if name == "items" else metrics)
        for name, file in _files(protocol.split).items()
        if file.directive not in _CHECKS
    ]


def sql_checks(split: str) -> list[Check]:
    return [
        Check(
            name=name,
            step=file.argument.removeprefix("on "),
            description=file.description,
            sql=file.text,
            deps=file.deps,
            blocking=file.directive == "error",
        )
        for name, file in _files(split).items()
        if file.directive in _CHECKS
    ]


def purpose_files(purpose: str) -> list[Step]:
    return [_step(file, {}) for file in _read_folder(SQL / "purposes" / purpose)]


def comparison_files(meanings: dict[str, str]) -> list[Step]:
    return [_step(file, meanings) for file in _read_folder(_COMPARISON)]


def as_view(path: str) -> Step:
    """Return a file's step as a view, whatever its header says."""
    return _step(replace(_read(SQL / path), directive="view", argument=""), {})


def view_step(name: str, layer: str, description: str, query: str) -> Step:
    """Return a private view whose SQL depends on the study, such as a union of its lists."""
    path = Path(layer, f"{name}.sql")
    return _step(_File(path, query, description, {}, "private", "view", relations_read(query)), {})


def _files(split: str) -> dict[str, _File]:
    own = _read_folder(SQL / "splits" / split)
    for name in _SPLITS_OWN:
        if name not in (file.path.stem for file in own):
            raise Problem(f"the split {split} has no {SQL / 'splits' / split / name}.sql")
    folders = (folder for folder in sorted(SQL.iterdir()) if folder != _COMPARISON)
    general = (file for folder in folders for file in _read_folder(folder))
    return {file.path.stem: file for file in [*general, *own]}


def _step(file: _File, more_columns: dict[str, str]) -> Step:
    name, folder = file.path.stem, file.path.parent
    is_private, is_by_fold = file.directive == "private", file.argument == "table by fold"
    kind = cast(StepKind, file.argument.split()[0] if is_private else file.directive)
    head = f"macro {name}({file.argument}) as table" if kind == "macro" else f"{kind} {name} as"

    def make(build: Build) -> None:
        if not is_by_fold:
            build.db.run(f"create {head}\n{file.text}")
            return
        build.db.run(f"create {head} from (\n{file.text}\n) limit 0")
        for first, last in build.db.rows(_BATCHES):
            rows = f"(\n{file.text}\n) where fold between {first} and {last}"
            build.db.run(f"insert into {name} from {rows}")

    return Step(
        name=name,
        layer="folds" if "splits" in (folder.name, folder.parent.name) else folder.name,
        description=file.description,
        definition=file.text,
        make=make,
        kind=kind,
        language="sql",
        deps=(*file.deps, "folds") if is_by_fold else file.deps,
        columns=GLOSSARY | more_columns | file.columns,
        published=not is_private,
    )


@cache
def _read_folder(folder: Path) -> list[_File]:
    return [_read(path) for path in sorted(folder.glob("*.sql"))]


def _read(path: Path) -> _File:
    text = path.read_text("utf-8")
    description, columns, directive, argument = [], {}, "view", ""
    for line in takewhile(lambda line: line.startswith("-- "), text.splitlines()):
        if marked := re.fullmatch(r"-- @(\w+) ?(.*)", line):
            directive, argument = marked.groups()
        elif column := re.fullmatch(r"-- ([a-z0-9_]+): (.+)", line):
            columns[column[1]] = column[2]
        else:
            description.append(line.removeprefix("-- "))
    deps = relations_read(text)
    return _File(path, text, " ".join(description), columns, directive, argument, deps)
