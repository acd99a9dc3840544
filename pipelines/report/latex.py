"""A table as LaTeX, for a document that loads booktabs."""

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
    }
)


def latex(grid: Grid, context: str) -> str:
    """`context` ends the caption, and says which data and protocol gave the figures."""
    rows = [map(_escaped, grid.header), *(map(_cell, row) for row in grid.rows)]
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    alignment = "".join("r" if numeric else "l" for numeric in grid.numeric)
    caption = _escaped(f"{grid.title}. {grid.caption} {context}")
    lines = [
        r"\begin{table}\centering\small",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = _escaped(cell.text)
    return (rf"\textbf{{{text}}}" if cell.best else text) + r"\rlap{$^*$}" * cell.marked


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
