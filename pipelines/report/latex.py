"""A table as LaTeX, for a document that loads booktabs."""

import re

from pipelines.report.grid import Cell, Grid

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as options of the line break before it.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {chr(code): " " for code in (*range(32), 127)}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{"


def latex(grid: Grid, context: str, *, fitted: bool = False) -> str:
    """`context` ends the caption, and says which data and protocol gave the figures.

    A `fitted` table shrinks if it is wider than the text, and needs graphicx too.
    """
    rows = [map(escaped, grid.header), *(map(_cell, row) for row in grid.rows)]
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    body = [rf"\midrule {row}" if nth in grid.rules else row for nth, row in enumerate(body)]
    alignment = "".join("r" if numeric else "l" for numeric in grid.numeric)
    caption = escaped(f"{unnumbered(grid.title)}. {grid.caption} {context}".strip())
    lines = [
        r"\begin{table}\centering\small",
        rf"\caption{{{caption}}}",
        (_FIT if fitted else "") + rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}" + ("}" if fitted else ""),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = escaped(cell.text)
    if cell.best:
        text = rf"\textbf{{{text}}}"
    elif cell.second:
        text = rf"\underline{{{text}}}"
    return text + r"\rlap{$^*$}" if cell.marked else text


def unnumbered(title: str) -> str:
    """Drop the number that a display has in the original paper, since LaTeX gives it another."""
    return re.sub(r" \((Table|Figure)s? \d[^)]*\)$", "", title)


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)
