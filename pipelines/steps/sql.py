"""Steps and checks from the files under sql/.

A file is one SELECT, named as its relation. Its opening comment is the description, except for
`-- column: meaning` lines and one line that says what to make of it:

    (none)                      a view
    -- @table                   a table
    -- @table by fold           one that is filled a few folds at a time, to keep a join in memory
    -- @private view            a view, or a table, that stays out of the results
    -- @macro a, b              a table macro with these parameters
    -- @error on NAME           a check that stops the run, under checks/
    -- @warning on NAME         a check that does not
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import cast

from pipelines import SQL
from pipelines.study.study import Study
from pipelines.warehouse.build import Build
from pipelines.warehouse.parse import relations_read
from pipelines.warehouse.step import Check, Kind, Step

_BATCHES = """
    select min(fold), max(fold)
    from (select fold, sum(users) over (order by fold) // 20000 as batch from folds)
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


def sql_steps(study: Study) -> list[Step]:
    """A file in the split's own folder replaces a general one of its name, in that one's layer."""
    layers = [it for it in sorted(SQL.iterdir()) if it.name not in ("checks", "splits")]
    files = {file.path.stem: (file, layer.name) for layer in layers for file in _read_folder(layer)}
    for file in _read_folder(SQL / "splits" / study.protocol.split):
        files[file.path.stem] = file, files.get(file.path.stem, (file, "folds"))[1]
    attributes = {name: f'The attribute "{name}", as in the input.' for name in study.attributes}
    return [
        _step(file, layer, attributes if name == "items" else {})
        for name, (file, layer) in files.items()
    ]


def sql_checks() -> tuple[Check, ...]:
    return tuple(
        Check(
            name=file.path.stem,
            step=file.argument.removeprefix("on "),
            description=file.description,
            sql=file.text,
            deps=file.deps,
            blocking=file.directive == "error",
        )
        for file in _read_folder(SQL / "checks")
    )


def _step(file: _File, layer: str, more_columns: dict[str, str]) -> Step:
    name = file.path.stem
    kind = cast(Kind, file.argument if file.directive == "private" else file.directive)
    head = f"macro {name}({file.argument}) as table" if kind == "macro" else f"{kind} {name} as"

    def make(build: Build) -> None:
        if file.argument != "by fold":
            build.db.run(f"create {head}\n{file.text}")
            return
        build.db.run(f"create {head} from (\n{file.text}\n) limit 0")
        for first, last in build.db.rows(_BATCHES):
            rows = f"(\n{file.text}\n) where fold between {first} and {last}"
            build.db.run(f"insert into {name} from {rows}")

    return Step(
        name=name,
        layer=layer,
        description=file.description,
        definition=file.text,
        make=make,
        kind=kind,
        language="sql",
        deps=(*file.deps, "folds") if file.argument == "by fold" else file.deps,
        columns=GLOSSARY | file.columns | more_columns,
        published=file.directive != "private",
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
