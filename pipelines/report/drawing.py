"""How every chart looks, and how it becomes an image.

Margins are worked out from the labels' lengths. That is quicker than matplotlib's layout, and holds
for scripts that only the reader's browser has a font for.
"""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from rich.cells import cell_len, chop_cells

from pipelines.warehouse.database import Database

# From the palette of Okabe and Ito, which stays distinct under colour blindness.
COLOURS = {
    "collaborative": "#0072b2",
    "content": "#d55e00",
    "hybrid": "#009e73",
    "baseline": "#767676",
    "other": "#cc79a7",
}
INK, AMBER, PALE = "#1f2328", "#e69f00", "#c9cdd2"
_WIDTH, _LINE, _CHARACTER = 4.3, 0.19, 0.078  # in inches: narrow enough for a phone
_KEY_WIDTH, _LABEL_WIDTH = 52, 22  # in characters
_MARKERS = "osD^v"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "recsys",
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a $ in a name is a dollar
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.edgecolor": "#b6bbc1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e5e8",
    "xtick.color": "#4d5660",
    "ytick.color": "#4d5660",
    "axes.labelcolor": "#4d5660",
    "legend.frameon": False,
    "date.converter": "concise",
    "lines.markersize": 4,
}


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[Database, Figure], None]
    rows: str
    """A FROM clause that has rows if there is something to draw."""
    needs: str | None = None
    """A relation that it reads, and that only some studies have, or only their results."""

    def has_rows(self, db: Database) -> bool:
        if self.needs and not db.has(self.needs):
            return False
        return bool(db.rows(f"select 1 {self.rows} limit 1"))


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    x: Sequence[Any]
    y: Sequence[float]


def image(chart: Chart, db: Database, kind: str = "svg", heading: str | None = None) -> bytes:
    """A chart that will stand alone gets a `heading`."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure, file = Figure(), BytesIO()
        chart.draw(db, figure)
        if heading:
            figure.text(0, 1.02, _wrapped(heading, _KEY_WIDTH), va="bottom", weight="bold")
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        cropped = "tight" if heading else None
        figure.savefig(file, format=kind, dpi=150, metadata=undated, bbox_inches=cropped)
    return file.getvalue()


def data_uri(chart: Chart, db: Database, kind: str = "svg") -> str:
    media = "svg+xml" if kind == "svg" else kind
    return f"data:image/{media};base64,{b64encode(image(chart, db, kind)).decode()}"


def draw_lines(figure: Figure, series: Sequence[Series]) -> Axes:
    """With one value of x there is nothing to join, so the series become bars."""
    if len({x for line in series for x in line.x}) == 1:
        return draw_groups(figure, series)
    axes = framed(figure, {line.label: line.colour for line in series})
    for nth, line in enumerate(series):
        axes.plot(line.x, line.y, color=line.colour, marker=_MARKERS[nth % len(_MARKERS)])
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    return axes


def draw_groups(figure: Figure, series: Sequence[Series]) -> Axes:
    """Draw a group of upright bars for each x."""
    groups = [str(x) for x in series[0].x]
    key = {bars.label: bars.colour for bars in series}
    axes = framed(figure, key, below=max(group.count("\n") for group in groups))
    width = 0.8 / len(series)
    for nth, bars in enumerate(series):
        places = np.arange(len(groups)) + (nth + 0.5) * width - 0.4
        axes.bar(places, bars.y, 0.9 * width, color=bars.colour)
    axes.set_xticks(range(len(groups)), groups)
    axes.tick_params(axis="x", length=0)
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    return axes


def draw_rows(figure: Figure, labels: Sequence[str], key: dict[str, str]) -> Axes:
    """Return axes with a row for each label, from the top down, ready for `barh`."""
    labels = [_wrapped(label, _LABEL_WIDTH) for label in labels]
    lines = [line for label in labels for line in label.split("\n")]
    row = 0.08 + _LINE * max(label.count("\n") + 1 for label in labels)
    left = 0.12 + _CHARACTER * max(map(cell_len, lines))
    axes = framed(figure, key, height=row * len(labels), left=left)
    axes.set_yticks(range(len(labels)), labels, color=INK)
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(labels) - 0.45, -0.55)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    return axes


def stack_bars(axes: Axes, parts: Sequence[Sequence[float]], colours: Iterable[str]) -> None:
    """Draw each part's bars, one a row, after those of the part before."""
    left = np.zeros(len(parts[0]))
    for lengths, colour in zip(parts, colours, strict=True):
        axes.barh(range(len(left)), lengths, 0.66, left, color=colour)
        left = left + lengths


def label_publications(axes: Axes) -> None:
    axes.set_xlabel("Published, UTC", loc="left")  # the date stands on the right


def plain_log(axis: Axis) -> None:
    """Mark a logarithmic axis at 1, 2, 5, 10 and so on."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def framed(
    figure: Figure, key: dict[str, str], height: float = 2.0, left: float = 0.7, below: int = 0
) -> Axes:
    """Return axes of this height, with the key above them and `below` more lines of ticks."""
    labels = [_wrapped(label, _KEY_WIDTH - 4) for label in key]
    widths = [cell_len(label) + 3 for label in labels] or [1]
    columns = len(widths) if sum(widths) <= _KEY_WIDTH else max(1, _KEY_WIDTH // max(widths))
    lines = ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    top, bottom = 0.15 + _LINE * lines, 0.5 + _LINE * below
    whole = top + height + bottom
    figure.set_size_inches(_WIDTH, whole)
    box = left / _WIDTH, bottom / whole, (_WIDTH - left - 0.2) / _WIDTH, height / whole
    if key:
        patches = [Patch(color=colour) for colour in key.values()]
        spacing = {"labelspacing": 0.35, "borderaxespad": 0, "borderpad": 0.1, "columnspacing": 1.2}
        legend = figure.legend(
            patches, labels, loc="upper left", ncols=columns, handlelength=0.8, **spacing
        )
        legend.set_bbox_to_anchor((0, 1), figure.transFigure)  # which stays put under a heading
    return figure.add_axes(box)


def _wrapped(label: str, width: int) -> str:
    """Break after a space or an underscore where that will do, and never drop a character."""
    lines = [""]
    for word in re.findall(r"[^ _]*[ _]?", " ".join(label.split())):
        if cell_len(lines[-1] + word.rstrip()) <= width:
            lines[-1] += word
        else:
            lines += chop_cells(word, width)
    return "\n".join(line.rstrip() for line in lines if line.strip())
