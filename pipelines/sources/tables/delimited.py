"""CSV and its relatives. DuckDB's sniffer is not used: it drops rows and retypes ids silently."""

import csv
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from io import StringIO
from itertools import islice, product
from pathlib import Path

from pipelines.sources.tables import limits
from pipelines.sources.tables.header import HEAD_ROWS, Header, find_header
from pipelines.sources.tables.layout import Layout, NeedsSetting
from pipelines.sources.tables.side import side_database
from pipelines.sources.tables.table import InputTable, by_name, lines_at, places, require_width
from pipelines.sources.tables.text import utf8_copy
from pipelines.warehouse.database import DatabaseError, literal
from recsys.errors import Problem

SEPARATORS = ("\t", "::", ";", "|", ",")  # a tie goes to the one that is rarest inside values
_HEAD_CHARACTERS = 2**20
_ROWS_AHEAD = 100_000  # how far past the first bad row to look for others
_END = "\x04"
_BLANK_LINE = re.compile(r"\n[ \t,;|\x1a]+(?=\n|\Z)")

csv.field_size_limit(limits.ROW_BYTES)


def read_csv(
    path: Path,
    separator: str,
    width: int,
    *,
    skip: int = 0,
    quote: str = '"',
    escape: str = "",
    parallel: bool = True,
) -> str:
    """Return SQL that reads a file as text columns c0, c1 and so on, and stops at a bad row."""
    columns = ", ".join(f"c{index}: 'varchar'" for index in range(width))
    return (
        f"read_csv({literal(path)}, auto_detect = false, header = false, skip = {skip}, "
        f"delim = {literal(separator)}, quote = {literal(quote)}, "
        f"escape = {literal(escape or quote)}, parallel = {parallel}, columns = {{{columns}}}, "
        f"max_line_size = {limits.ROW_BYTES}, buffer_size = {2 * limits.ROW_BYTES}, "
        "hive_partitioning = false)"
    )


@dataclass(frozen=True)
class _Fault:
    row: int
    """From 1, counting titles, the header and blank lines."""
    account: str


@dataclass(frozen=True)
class _Reader:
    """One way of splitting a file into fields."""

    copy: Path
    separator: str
    header: Header
    escape: str
    """What precedes a quote inside quotes. Empty if quotes do not hold a field together."""
    parallel: bool

    @property
    def width(self) -> int:
        return len(self.header.names)

    @property
    def sql(self) -> str:
        return read_csv(
            self.copy,
            self.separator,
            self.width,
            skip=self.header.skip,
            quote='"' if self.escape else "",
            escape=self.escape,
            parallel=self.parallel,
        )

    def cell(self, index: int) -> str:
        cell = f"c{index}"
        if self.escape:
            return cell
        is_quoted = f"""{cell} ^@ '"' and regexp_full_match({cell}, '"([^"]|"")*"')"""
        return f"""if({is_quoted}, replace({cell}[2:-2], '""', '"'), {cell})"""

    def first_fault(self) -> _Fault | None:
        """On one thread, DuckDB silently drops all after an unclosed quote. A last row shows it."""
        size = self.copy.stat().st_size
        with self.copy.open("ab") as file:  # as text, Windows would end it unlike the other lines
            file.write(f"\n{self.separator.join([_END] * self.width)}\n".encode())
        try:
            reached = side_database().value(f"select bool_or(c0 = {literal(_END)}) from {self.sql}")
        except DatabaseError as error:
            row = re.search(r"CSV Error on Line: (\d+)", str(error))
            return _Fault(int(row[1]) if row else 1, str(error))
        finally:
            os.truncate(self.copy, size)
        return None if reached else _Fault(1, "a quote is not closed")

    def locate(self, positions: Sequence[int]) -> str:
        """DuckDB counts rows, but a row may take several lines, and blank lines are no rows."""
        with self._rows_after(self.header.skip) as rows:
            return lines_at(positions, (line for line, fields in rows if fields))

    def refusal(self, path: Path, fault: _Fault) -> Problem:
        with self._rows_after(fault.row - 1) as rows:
            line, _ = next(rows, (fault.row, []))
            ahead = islice(rows, _ROWS_AHEAD)
            others = [
                number
                for number, fields in ahead
                if fields and (len(fields) < self.width or any(fields[self.width :]))
            ]
        with self.copy.open(encoding="utf-8") as file:
            found = repr(next(islice(file, line - 1, None), "").rstrip("\n")[:80])
        if "Expected Number of Columns" in fault.account:
            return Problem(
                f"{path}, {places('line', [line, *others])}: "
                f"{found} does not split into the table's {self.width} fields"
            )
        if "CSV Error" not in fault.account:
            return Problem(f"{path} cannot be read: {fault.account.splitlines()[0]}")
        cause = f"{path}, line {line}: a quote is unclosed or out of place in {found}"
        return NeedsSetting(f"{cause}. Mend it, unless quotes are only text here", "quotes", False)

    @contextmanager
    def _rows_after(self, count: int) -> Iterator[Iterator[tuple[int, list[str]]]]:
        with self.copy.open(encoding="utf-8") as file:
            yield islice(_split(file, self.separator, self.escape), count, None)


@contextmanager
def delimited_table(path: Path, wanted: Collection[str], layout: Layout) -> Iterator[InputTable]:
    with utf8_copy(path, layout.encoding, tidy=partial(_tidy, path)) as copy:
        reader = _find_reader(path, copy, wanted, layout)
        cells = [reader.cell(index) for index in range(reader.width)]
        columns = by_name(zip(reader.header.names, cells, strict=True))
        is_data = reader.header.is_data()
        yield InputTable(str(path), reader.sql, columns, is_data, reader.locate, has_numbers=False)


def _tidy(path: Path, lines: str) -> str:
    """DuckDB refuses a line of spaces, and silently drops one that outgrows its buffer."""
    if len(lines[lines.rfind("\n", 0, -1) + 1 :].encode(errors="replace")) >= limits.ROW_BYTES:
        raise Problem(f"{path} has a line {limits.OVERLONG}")
    return _BLANK_LINE.sub("\n", "\n" + lines)[1:]  # faster than a pattern with ^


def _find_reader(path: Path, copy: Path, wanted: Collection[str], layout: Layout) -> _Reader:
    """Use the first way of quoting under which every row has the header's fields."""
    separator, header = _find_separator(path, copy, wanted, layout)
    require_width(path, len(header.names))
    with copy.open("r+b") as file:  # so that each line above the data is one row to skip
        above = b"".join(islice(file, header.skip))
        file.seek(0)
        file.write(above.replace(b'"', b"'"))
    failures = []
    # A thread that starts inside a field of many lines can see a fault that is not there.
    for escape, parallel in product(_escapes(separator) if layout.quotes else [""], [True, False]):
        reader = _Reader(copy, separator, header, escape, parallel)
        if not (fault := reader.first_fault()):
            return reader
        failures.append((reader, fault))
    reader, fault = max(failures, key=lambda failure: failure[1].row)
    raise reader.refusal(path, fault)


def _escapes(separator: str) -> list[str]:
    """In a dump, a quote is only text, and must not join the lines up to the next one."""
    return ["", '"', "\\"] if separator in ("\t", "::") else ['"', "\\"]


def _find_separator(
    path: Path, copy: Path, wanted: Collection[str], layout: Layout
) -> tuple[str, Header]:
    with copy.open(encoding="utf-8") as file:
        head = file.read(_HEAD_CHARACTERS)
    usual = [separator for separator in SEPARATORS if separator in head] or [" "]
    headers = {}
    for separator in [layout.separator] if layout.separator else usual:
        rows = list(islice(_split(StringIO(head), separator, '"'), HEAD_ROWS))
        if header := find_header([fields for _, fields in rows], wanted, layout.columns):
            lines = sum(1 + "".join(fields).count("\n") for _, fields in rows[: header.skip])
            headers[separator] = replace(header, skip=lines)
    if not headers:
        raise Problem(f"{path} is empty")
    best = max(headers, key=lambda separator: headers[separator].fit)
    return best, headers[best]


def _split(lines: Iterable[str], separator: str, escape: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and its fields."""
    if len(separator) > 1:  # more than the csv module takes
        long, separator = separator, "\x1f"
        lines = (line.replace(long, separator) for line in lines)
    rows = csv.reader(
        lines,
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if escape else csv.QUOTE_NONE,
        escapechar=escape if escape == "\\" else None,
    )
    line = 1
    try:
        for fields in rows:
            yield line, fields
            line = rows.line_num + 1
    except csv.Error:  # an unclosed quote, or the wrong separator, can make one endless field
        yield line, []
