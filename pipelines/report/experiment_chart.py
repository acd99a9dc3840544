"""The chart of the running experiment."""

from matplotlib.figure import Figure

from pipelines.report.drawing import COLOURS, INK, Chart, framed, label_publications
from pipelines.warehouse.database import Database

_BAND = "#b9d6e8"
_LOOKS = "from experiment_looks semi join experiment using (experiment) where low is not null"


def _estimate(db: Database, figure: Figure) -> None:
    times, gaps, lows, highs = db.arrays(
        f"select published_at, difference, low, high {_LOOKS} order by published_at"
    )
    colour = COLOURS["collaborative"]
    axes = framed(figure, {"A less B": colour, "95% interval": _BAND})
    axes.fill_between(times, lows, highs, color=_BAND)
    axes.vlines(times, lows, highs, color=_BAND, linewidth=3)  # a single look has no area
    axes.plot(times, gaps, color=colour, marker="o")
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set_xlim(left=db.value("select started_at from experiment"))
    measure = db.value("select measure from experiment")
    axes.set(ylabel=f"{measure.capitalize()} per user")
    label_publications(axes)


ESTIMATE = Chart("The estimate at each refresh", _estimate, _LOOKS, needs="experiment")
