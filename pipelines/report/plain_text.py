"""Paragraphs and tables, set for a terminal."""

import textwrap

from pipelines.report.grid import Cell, Grid

_WIDTH = 100


def wrapped(*lines: str | None) -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(wrapper.fill(line) for line in lines if line)


def plain(grid: Grid, *, stars: bool = False) -> str:
    if not grid.rows:
        return ""
    lines = [[Cell(name, name) for name in grid.header], *grid.rows]
    widths = [max(len(cell.text) for cell in column) for column in zip(*lines, strict=True)]

    def padded(cell: Cell, width: int, numeric: bool) -> str:
        text = cell.text.rjust(width) if numeric else cell.text.ljust(width)
        return text + ("* " if cell.marked and stars else "  ")

    return "\n".join("".join(map(padded, line, widths, grid.numeric)).rstrip() for line in lines)
