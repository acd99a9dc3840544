"""Spreadsheets. A cell is read as its value, not as its format shows it."""

from collections.abc import Collection
from pathlib import Path
from zipfile import BadZipFile

import fastexcel
import polars as pl

from pipelines.sources.tables.extent import require_within_limits
from pipelines.sources.tables.header import HEAD_ROWS, Header, find_header
from pipelines.sources.tables.layout import Layout, NeedsSetting
from pipelines.sources.tables.table import InputTable, by_name, places, require_width
from pipelines.sources.tables.typed import read_parquet
from recsys.errors import Problem


def workbook_tables(
    path: Path, copy: Path, wanted: Collection[str], layout: Layout
) -> list[InputTable]:
    """Read the sheets that the layout names, or else the one with the most wanted columns."""
    try:
        require_within_limits(path)
        book = fastexcel.read_excel(path)
        for name in layout.sheet or ():
            if name not in book.sheet_names:
                raise NeedsSetting(f'{path} has no sheet "{name}"', "sheet", *book.sheet_names)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in layout.sheet or book.sheet_names
        }
    except (fastexcel.FastExcelError, BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise Problem(f"{path} cannot be read as a workbook: {cause}") from error
    headers = {}
    for name, cells in sheets.items():
        head = cells.head(HEAD_ROWS).fill_null("").rows()
        if header := find_header(head, wanted, layout.columns):
            headers[name] = header
    if not headers:
        raise Problem(f"{path} is empty")
    if not layout.sheet:
        best = max(header.fit[0] for header in headers.values())
        headers = {name: header for name, header in headers.items() if header.fit[0] == best}
        if len(headers) > 1:
            cause = f"{path} has several sheets that would do, and can be read from one or more"
            raise NeedsSetting(cause, "sheet", *headers, list(headers))
    return [
        _table(f'{path}, sheet "{name}"', sheets[name], header, copy.with_suffix(f".{index}"))
        for index, (name, header) in enumerate(headers.items())
    ]


def _table(origin: str, sheet: pl.DataFrame, header: Header, copy: Path) -> InputTable:
    require_width(origin, sheet.width)
    if len(header.names) > sheet.width:
        raise Problem(f"{origin} has {sheet.width} columns, but {len(header.names)} are named")
    sheet.columns = cells = [f"c{index}" for index in range(sheet.width)]
    sheet.slice(header.skip).write_parquet(copy)
    return InputTable(
        origin,
        read_parquet(copy),
        by_name(zip(header.names, cells, strict=True)),
        header.is_data(),
        lambda rows: places("row", [header.skip + row for row in rows]),
    )
