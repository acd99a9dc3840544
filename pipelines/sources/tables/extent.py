"""Refuses a workbook that would not fit in memory, before the library aborts on it.

A sheet takes memory for every cell up to its last, however few of them are filled. The extent
that it declares is often wrong, so its cells' own addresses are read.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from pipelines.sources.tables import limits
from recsys.errors import Problem

_BLOCK = 2**22
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,10})["'][^<>/]*>""")
_PAST_Z = re.compile(rb"""r=["'][A-Z](?:[A-Z]|\d{7})""")


def require_within_limits(path: Path) -> None:
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise Problem(f"{path} unpacks to over {limits.WORKBOOK_BYTES // 10**9} GB, the limit")
        for name in archive.namelist():
            # Columns A to Z of a million rows always fit, and that is quick to see.
            if name.endswith(".xml") and any(map(_PAST_Z.search, _blocks(archive, name))):
                _require_fits(path, _blocks(archive, name))


def _require_fits(path: Path, blocks: Iterator[bytes]) -> None:
    columns: set[bytes] = set()
    height = filled = 0
    for block in blocks:
        cells = _FILLED_CELL.findall(block)
        columns.update(column for column, _ in cells)
        height = max([height, *(int(row) for _, row in cells)])
        filled += len(cells)
    last = max(columns, key=_column_number, default=b"")
    area = _column_number(last) * height
    most = min(limits.SHEET_CELLS, max(limits.EMPTY_CELLS, 10 * filled))
    if area > most:
        raise Problem(
            f"{path} has a sheet that reaches {last.decode()}{height}; with its {filled:,} values "
            f"the limit is {most:,} cells. Delete what lies past the data"
        )


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**power for power, code in enumerate(reversed(letters)))


def _blocks(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Yield a part of the workbook in blocks that each end between two tags."""
    with archive.open(name) as part:
        rest = b""
        while block := part.read(_BLOCK):
            whole, end, after = block.rpartition(b">")
            yield rest + whole + end
            rest = after
