"""JSON: one object a line, or an array of objects."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pipelines.sources.tables import limits
from pipelines.sources.tables.table import InputTable, by_name, lines_at, places, require_width
from pipelines.sources.tables.text import utf8_copy
from pipelines.warehouse.database import Database, literal
from recsys.errors import Problem

# An inner object, such as a product's details, can have any keys. Only the commonest are columns.
_INNER_KEYS, _HEAD_RECORDS = 100, 10_000
_GROUP = 50
_WRAPPER = re.compile(r'\{\s*"(\w+)"\s*:\s*\[\s*\{')  # as in {"orders": [{...}]}
_FLAT = r'[^\[\]{}"]|"(?:[^"\\]|\\.)*"'
_Field = tuple[list[str], list[str]]
"""The keys that lead to a value, and the JSON types that it takes."""


@contextmanager
def json_table(db: Database, path: Path, encoding: str) -> Iterator[InputTable]:
    """A key is a column of lists if any object, however late, holds a list under it."""
    with utf8_copy(path, encoding) as copy:
        yield _table(db, path, copy)


def _table(db: Database, path: Path, copy: Path) -> InputTable:
    with copy.open(encoding="utf-8") as file:
        start = file.read(2**16).lstrip()
    if re.match(r"\{u?'", start):
        copy = _from_python(path, copy)
    source = f"{literal(copy)}, maximum_object_size = {limits.ROW_BYTES}, hive_partitioning = false"
    if re.match(r"\[|\{ *\n", start):
        form = "array" if start[0] == "[" else "unstructured"
        rows = f"read_json_objects({source}, format = '{form}')"
        locate = partial(places, "record")
    else:  # a line that is not JSON is then null, and so can be located
        rows = f"read_ndjson_objects({source}, ignore_errors = true)"
        locate = partial(_locate, copy)
    _require_objects(db, InputTable(str(path), rows, {}, locate=locate))
    if (wrapper := _WRAPPER.match(start)) and db.value(f"select count(*) = 1 from {rows}"):
        rows = f"(select unnest(json -> {_pointer([wrapper[1]])} -> '$[*]') as json from {rows})"
        locate = partial(places, "record")
    rows, columns = _extracted(rows, list(_fields(db, path, rows)))
    if not columns:
        raise Problem(f"{path} is empty")
    return InputTable(str(path), rows, columns, "json != '{}'", locate)


def _extracted(rows: str, fields: Sequence[_Field]) -> tuple[str, dict[str, list[str]]]:
    """Return SQL to follow FROM, and its columns.

    Each extraction parses the whole record, so one takes a group of fields. DuckDB leaves out
    the groups that a query does not use.
    """
    extractions, columns = ["json"], []
    for start in range(0, len(fields), _GROUP):
        group = fields[start : start + _GROUP]
        pointers = ", ".join(_pointer(keys) for keys, _ in group)
        extractions.append(f"json_extract(json, [{pointers}]) as group{start}")
        columns += [
            (".".join(map(str.strip, keys)), _value(f"group{start}[{place}]", kinds))
            for place, (keys, kinds) in enumerate(group, 1)
        ]
    return f"(select {', '.join(extractions)} from {rows})", by_name(columns)


def _require_objects(db: Database, table: InputTable) -> None:
    malformed = "not coalesce(json ^@ '{', false)"
    deep = f"not regexp_full_match(json, {literal(_nested_at_most(limits.NESTING))})"
    if not table.find(db, f"{malformed} or {deep}", "''"):
        return
    for condition, fault in [
        (malformed, "not a whole JSON object"),
        (deep, f"nested over {limits.NESTING} deep, which is the limit"),
    ]:
        if found := table.find(db, condition, "''"):
            raise Problem(f"{found[0]}: {fault}")


def _nested_at_most(depth: int) -> str:
    """Depth is bounded, so a regular expression can test it, in one pass and with no recursion."""
    pattern = f"(?:{_FLAT})*"
    for _ in range(depth):
        pattern = rf"(?:{_FLAT}|[\[{{]{pattern}[\]}}])*"
    return pattern


def _fields(db: Database, path: Path, rows: str) -> Iterator[_Field]:
    """Yield each key, and those of the objects under it, which are named as in user.id."""

    def keys(objects: str, most: int) -> list[tuple[str, list[str]]]:
        # json_each would copy the whole record for each of its keys.
        members = (
            "select unnest(json_keys(json)) as key, unnest(json_type(json, '$.*')) as kind, "
            f"generate_subscripts(json_keys(json), 1) as place from {objects} where json ^@ '{{'"
        )
        return db.rows(
            "select key, kinds from (select key, list(distinct kind) as kinds, min(place) as first "
            f"from ({members}) group by key order by count(*) desc, key limit {most}) "
            "order by first, key"
        )

    # Records of one shape have the same keys, and shapes are few.
    shapes = f"(select any_value(json) as json from {rows} group by json_structure(json))"
    outer = keys(shapes, limits.COLUMNS + 1)
    require_width(path, len(outer))
    for key, kinds in outer:
        yield [key], kinds
        if "OBJECT" in kinds:
            inner = f"(select json -> {_pointer([key])} as json from {rows} limit {_HEAD_RECORDS})"
            for part, part_kinds in keys(inner, _INNER_KEYS):
                yield [key, part], part_kinds


def _pointer(keys: Sequence[str]) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def _value(member: str, kinds: Sequence[str]) -> str:
    text, kind = f"({member} ->> '$')", f"json_type({member})"
    if "ARRAY" in kinds:
        return (
            f"case when {kind} = 'ARRAY' then {member} ->> '$[*]' "
            f"when {text} is not null then [{text}] end"
        )
    if "DOUBLE" in kinds:  # data frames write a column of whole numbers with gaps as floats
        number = f"nullif(regexp_replace({text}, '\\.0$', ''), 'NaN')"
        return f"if({kind} = 'DOUBLE', {number}, {text})"
    return text


def _locate(copy: Path, positions: Sequence[int]) -> str:
    with copy.open("rb") as file:
        return lines_at(positions, (number for number, line in enumerate(file, 1) if line.strip()))


def _from_python(path: Path, copy: Path) -> Path:
    """The Amazon (2014) and Steam sets are named .json, but their lines are Python literals."""
    converted = copy.with_suffix(".json")
    with copy.open(encoding="utf-8") as source, converted.open("wb") as target:
        for number, line in enumerate(iter(partial(source.readline, limits.ROW_BYTES), ""), 1):
            try:
                record = line.strip() and json.dumps(ast.literal_eval(line.strip()))
                target.write(f"{record}\n".encode())
            except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
                raise Problem(f"{path}, line {number}: neither JSON nor a Python dict") from error
    return converted
