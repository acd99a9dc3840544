"""How every chart looks, and how it becomes an image."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipelines.warehouse.database import Database

Chart = Callable[[Database, Axes], None]

# From the palette of Okabe and Ito, which stays distinct under colour blindness.
COLOURS = {
    "collaborative": "#0072b2",
    "content": "#d55e00",
    "hybrid": "#009e73",
    "baseline": "#767676",
    "other": "#cc79a7",
}
INK, FAINT = "#1f2328", "#e3e5e8"
_MARKERS, _DASHES = "osD^v", ["-", "--", ":", "-."]
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "recsys",
    "text.parse_math": False,  # a $ in a name is a dollar
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.edgecolor": "#b6bbc1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": "#59636e",
    "ytick.color": "#59636e",
    "axes.labelcolor": "#59636e",
    "legend.frameon": False,
    "date.converter": "concise",
    "lines.markersize": 4,
}


@dataclass(frozen=True)
class Line:
    label: str
    colour: str
    x: Sequence[Any]
    y: Sequence[float]


def image(chart: Chart, db: Database, kind: str = "svg", footnote: str | None = None) -> bytes:
    """Draw a chart narrow enough for a phone."""
    with mpl.rc_context(_STYLE):
        figure, file = Figure(figsize=(4.9, 3.2), layout="tight"), BytesIO()
        chart(db, figure.subplots())
        if footnote:
            figure.text(0.99, 0.01, footnote, ha="right", size="small")
        metadata = {"Date": None} if kind == "svg" else None
        figure.savefig(file, format=kind, dpi=130, metadata=metadata)
    return file.getvalue()


def data_uri(chart: Chart, db: Database, kind: str = "svg") -> str:
    media = "svg+xml" if kind == "svg" else kind
    return f"data:image/{media};base64,{b64encode(image(chart, db, kind)).decode()}"


def short(label: str, width: int = 22) -> str:
    return label if len(label) <= width else f"{label[: width - 8]}…{label[-7:]}"


def draw_lines(axes: Axes, lines: Sequence[Line]) -> None:
    """Label each line at its end. Lines of one colour differ in dash and marker."""
    seen: Counter[str] = Counter()
    for line in lines:
        nth = seen[line.colour]
        seen[line.colour] += 1
        style = {"linestyle": _DASHES[nth % len(_DASHES)], "marker": _MARKERS[nth % len(_MARKERS)]}
        axes.plot(line.x, line.y, color=line.colour, **style)  # type: ignore[arg-type]
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    gap, height = 0.062, -1.0
    ranked = sorted(lines, key=lambda line: line.y[-1])
    for above, line in zip(range(len(ranked) - 1, -1, -1), ranked, strict=True):
        height = min(max(line.y[-1] / axes.get_ylim()[1], height + gap), 1 - above * gap)
        axes.annotate(
            short(line.label, 27),
            (line.x[-1], line.y[-1]),
            (1.03, height),
            textcoords="axes fraction",
            color=line.colour,
            va="center",
            arrowprops={"arrowstyle": "-", "color": FAINT, "relpos": (0, 0.5), "shrinkB": 4},
        )
