"""Weights that fade with age."""

import numpy as np
import polars as pl

from recsys.matrices import Floats

HALF_LIVES = (1.0, 3.0, 7.0, 14.0, 30.0, 60.0, 120.0, 365.0, 3650.0)
_MOST_HALVINGS = 100  # older events still count for a little, within 32-bit floats


class Fading:
    """Halves an event's weight for every half-life between it and the latest of some times.

    An event with no time counts as the oldest.
    """

    def __init__(self, times: pl.Series, half_life_days: float) -> None:
        oldest, latest = (pl.lit(time, times.dtype) for time in (times.min(), times.max()))
        age = latest - pl.col("time").fill_null(oldest)
        self._days = age.dt.total_seconds().fill_null(0) / 86_400
        self._half_life_days = half_life_days

    def weights(self, events: pl.DataFrame) -> Floats:
        factors = events.select(self._days).to_series().to_numpy() / -self._half_life_days
        # In place, as there may be tens of millions.
        np.exp2(np.maximum(factors, -_MOST_HALVINGS, out=factors), out=factors)
        return np.multiply(factors, events["weight"].to_numpy(), out=factors)
