"""The paper's figures, as SVG."""

from collections.abc import Iterable
from io import StringIO
from itertools import groupby
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "recsys",
    "text.parse_math": False,  # a $ in a name is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_MARKERS = "osD^v"


@mpl.rc_context(_STYLE)
def lines_by_k(rows: Iterable[tuple[str, int, float]], measure: str) -> str:
    """Draw one line for each name, from (name, k, value) rows in that order."""
    figure = Figure(figsize=(7, 3.6))
    axes = figure.subplots()
    for index, (name, points) in enumerate(groupby(rows, key=lambda row: row[0])):
        _, cutoffs, values = zip(*points, strict=True)
        axes.plot(cutoffs, values, marker=_MARKERS[index // 10 % len(_MARKERS)], label=name)
        axes.set_xticks(cutoffs)
    axes.set(xlabel="K", ylabel=measure, ylim=(0, None))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(figure)


@mpl.rc_context(_STYLE)
def hits_by_k(a: str, b: str, rows: Iterable[tuple[int, int, int, int]]) -> str:
    """Draw a pair's exclusive and shared hits, from (k, only_a, shared, only_b) rows."""
    figure = Figure(figsize=(4.4, 3))
    axes = figure.subplots()
    cutoffs, *parts = zip(*rows, strict=True)
    bottom = [0] * len(cutoffs)
    for label, hits in zip([f"only {a}", "shared", f"only {b}"], parts, strict=True):
        axes.bar([str(k) for k in cutoffs], hits, bottom=bottom, label=label)
        bottom = [below + count for below, count in zip(bottom, hits, strict=True)]
    axes.set(xlabel="K", ylabel="hits", title=f"{a} x {b}")
    axes.legend(loc="upper left")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    text = StringIO()
    figure.savefig(text, format="svg", bbox_inches="tight", metadata={"Date": None})
    return text.getvalue()
