"""Finds the header of a grid of cells, under any titles and empty rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from pipelines.sources.tables.table import loosely
from pipelines.warehouse.database import literal

HEAD_ROWS = 100
_COMMENT = re.compile(r"[#%]( |$)")  # with the space, since an id may be #1001


@dataclass(frozen=True)
class Header:
    names: list[str]
    """One for each column; blank where it has none."""
    skip: int
    """How many rows come before the data."""
    fit: tuple[int, ...]
    """Greater is likelier. It starts with the number of wanted names."""

    def is_data(self) -> str:
        """Return SQL over c0, c1 and so on: false for an empty row, or a joined file's header.

        The cells are joined first, as an expression for each takes much memory in a wide table.
        """
        cells = [f"c{index}" for index in range(len(self.names))]
        named = [cell for cell, name in zip(cells, self.names, strict=True) if name]
        header = "\x1f".join(filter(None, self.names)).replace('"', "")
        is_filled = f"""trim(concat({", ".join(cells)}), ' "') != ''"""
        joined = f"""replace(concat_ws(chr(31), {", ".join(named)}), '"', '')"""
        # The first test spares nearly every row the joining. Spaces and quotes sort before #.
        return (
            f"case when c0 >= '#' and c0 != {literal(self.names[0])} then true "
            f"else {is_filled} and {joined} != {literal(header)} end"
        )


def find_header(
    head: Sequence[Sequence[str]], wanted: Collection[str], given: Sequence[str] | None
) -> Header | None:
    """Return the row with the most wanted names; among equals, the first that spans the table.

    With `given` names, the table has no header, but may open with comments.
    """
    widths = Counter(len(row) for row in head if any(row))
    if not widths:
        return None
    usual = widths.most_common(1)[0][0]
    if given:
        names = [name for name, _ in zip_longest(given, range(usual), fillvalue="")]
        comments = takewhile(lambda row: row and _COMMENT.match(row[0]), head)
        return Header(names, len(list(comments)), (usual >= len(given), widths[usual]))
    sought = set(map(loosely, wanted))

    def as_header(index: int) -> Header:
        names = list(head[index])
        while len(names) > usual and not names[-1].strip():
            names.pop()
        hits = len(sought.intersection(map(loosely, names)))
        named = sum(map(bool, names[1:]))  # a data frame's index has no name
        return Header(names, index + 1, (hits, named > 0, widths[len(names)], named, -index))

    candidates = (as_header(index) for index, row in enumerate(head) if any(row))
    return max(candidates, key=lambda header: header.fit)
