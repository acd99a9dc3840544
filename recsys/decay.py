"""Weights that fade with age."""

import numpy as np
import polars as pl

from recsys.matrices import Floats

HALF_LIVES = (1.0, 3.0, 7.0, 14.0, 30.0, 60.0, 120.0, 365.0, 3650.0)
_MOST_HALVINGS = 100  # older events still count for a little, within 32-bit floats


def faded_weights(events: pl.DataFrame, half_life_days: float) -> Floats:
    """Halve each event's weight for every half-life between it and the latest event.

    An event with no time counts as the oldest.
    """
    time = pl.col("time")
    days = (time.max() - time.fill_null(time.min())).dt.total_seconds().fill_null(0) / 86_400
    factors = events.select(days).to_series().to_numpy() / -half_life_days
    # In place, as there may be tens of millions.
    np.exp2(np.maximum(factors, -_MOST_HALVINGS, out=factors), out=factors)
    return np.multiply(factors, events["weight"].to_numpy(), out=factors)
