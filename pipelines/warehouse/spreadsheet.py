"""CSV in which text stays text when a spreadsheet opens it."""

import re
import shutil
from pathlib import Path
from typing import BinaryIO

from duckdb import DuckDBPyRelation

from pipelines.scratch import scratch_folder
from pipelines.warehouse.database import identifier, literal

_FORMULA = r"^(\s*[=+@-]|[\t\r])"
_NUMBER = r"[+-]?\d+(\.\d+)?"


def write_csv(rows: DuckDBPyRelation, path: Path, *, verbatim: bool) -> None:
    """Unless `verbatim`, put an apostrophe before any text that would run as a formula."""

    def guarded(position: int, name: str, kind: object) -> str:
        value = f"#{position}"
        if str(kind) in ("VARCHAR", "JSON") or str(kind).startswith("ENUM"):
            text = f"{value}::varchar"
            risky = f"regexp_matches({text}, {literal(_FORMULA)})"
            number = f"regexp_full_match({text}, {literal(_NUMBER)})"
            value = f"if({risky} and not {number}, '''' || {text}, {text})"
        return f"{value} as {identifier(chr(39) + name if re.match(_FORMULA, name) else name)}"

    if not verbatim:
        columns = enumerate(zip(rows.columns, rows.types, strict=True), start=1)
        rows = rows.project(", ".join(guarded(position, *column) for position, column in columns))
    rows.write_csv(str(path), header=True, use_tmp_file=False)


def stream_csv(rows: DuckDBPyRelation, file: BinaryIO, *, verbatim: bool) -> None:
    with scratch_folder() as folder:
        write_csv(rows, Path(folder, "rows.csv"), verbatim=verbatim)
        with Path(folder, "rows.csv").open("rb") as written:
            shutil.copyfileobj(written, file)
