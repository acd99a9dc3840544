"""Intervals that hold however often an experiment is looked at, and the sizes that they need.

The user is the unit. With fair coins s and any outcomes y, S = sum(s y) has tails no heavier than
a normal's of variance V = sum(y^2) (Efron, 1969). So an interval that is scaled by the root of V
stays honest under skew: a huge order widens it as much as it moves its centre.

Its width is Robbins's normal mixture boundary (1970), on a clock that counts visits: the days on
which a user did something. A user's later visits add to their outcome, so looks are at least as
alike as a random walk's steps, for which that boundary is made, if the busy tend to stay busy.
"""

from dataclasses import dataclass
from math import log, log1p, sqrt

import numpy as np

from recsys.matrices import Floats, Mask

ALPHA = 0.05
_UNEVEN_ALPHA = 0.001  # uneven sides stop an experiment, so chance must seldom make them so
_VISITS = 100  # the boundary is tightest at 8 times this, and a quarter wider at a million
_POWER_Z = 0.8416  # a gain this many standard errors past the boundary is found 4 times in 5


@dataclass(frozen=True)
class Estimate:
    """Each side's mean outcome per user, and the interval around A's less B's."""

    a: float
    b: float
    margin: float | None
    """None while all the users' outcomes are the same, which says nothing of their spread."""


def critical(visits: float, alpha: float = ALPHA) -> float:
    """Return the standard errors in half of the interval, where a single look would take 1.96."""
    clock = max(visits, 1) / _VISITS
    return sqrt((1 + 1 / clock) * (log1p(clock) - 2 * log(alpha)))


def between_groups(on_a: Mask, outcomes: Floats, visits: int) -> Estimate | None:
    """Compare users who had one side each; None unless both sides have some."""
    in_a, users = int(on_a.sum()), len(on_a)
    if in_a in (0, users):
        return None
    # The variance is about the mean of both sides, as it would be if they were equal.
    error = sqrt(np.var(outcomes) * users / (in_a * (users - in_a)))
    margin = critical(visits) * error if np.ptp(outcomes) else None
    return Estimate(float(outcomes[on_a].mean()), float(outcomes[~on_a].mean()), margin)


def within_users(for_a: Floats, for_b: Floats, visits: int) -> Estimate | None:
    """Compare the sides within users who had both; None if there are none."""
    if not len(for_a):
        return None
    error = float(np.linalg.norm(for_a - for_b)) / len(for_a)
    return Estimate(float(for_a.mean()), float(for_b.mean()), critical(visits) * error or None)


def are_even(on_a: Mask) -> bool:
    """Return whether fair coins could have given the sides these sizes."""
    users = len(on_a)
    return abs(2 * int(on_a.sum()) - users) <= critical(users, _UNEVEN_ALPHA) * sqrt(users)


def smallest_gain(error: float, visits: float) -> float:
    """Return the gain that 4 experiments in 5 would find, given the gain's standard error."""
    return (critical(visits) + _POWER_Z) * error


def growth_needed(gain: float, error: float, visits: float) -> float:
    """Return how many times as many users of the same kind it would take to find a gain.

    The error falls with the root of the growth g, so g solves sqrt(g) = smallest_gain / gain.
    """
    growth = 1.0
    for _ in range(50):  # the boundary moves slowly with the visits, so this settles
        growth = sqrt(growth) * smallest_gain(error, visits * growth) / gain
    return growth
