"""A small search for settings, with the same budget for every recommender."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

BUDGET = 12


@dataclass(frozen=True)
class Trial:
    settings: dict[str, Any]
    value: float


def search(
    start: Mapping[str, Any],
    space: Mapping[str, Sequence[Any]],
    measure: Callable[[dict[str, Any]], float],
    budget: int = BUDGET,
    idle: Callable[[dict[str, Any]], Collection[str]] = lambda settings: (),
) -> list[Trial]:
    """Climb from `start`, one setting at a time, and return the trials in the order made.

    A number moves along its values for as long as that helps. Other settings try every value.
    `idle` names the settings that would make no difference, given the others.
    """
    trials = [Trial(dict(start), measure(dict(start)))]

    def improves(name: str, value: Any) -> bool:
        settings = best(trials).settings | {name: value}
        if len(trials) == budget or any(trial.settings == settings for trial in trials):
            return False
        trials.append(Trial(settings, measure(settings)))
        return best(trials) is trials[-1]

    made = 0
    while made < len(trials):
        made = len(trials)
        for name, values in space.items():
            if name in idle(best(trials).settings):
                continue
            if not _is_numeric(values):
                for value in values:
                    improves(name, value)
                continue
            here = best(trials).settings[name]
            upwards = sorted(value for value in values if value > here)
            downwards = sorted((value for value in values if value < here), reverse=True)
            for path in (upwards, downwards):
                for value in path:
                    if not improves(name, value):
                        break
                if best(trials).settings[name] != here:
                    break
    return trials


def best(trials: Sequence[Trial]) -> Trial:
    """The earliest wins a tie, so defaults stay unless something beats them."""
    return max(trials, key=lambda trial: trial.value)


def at_edge(settings: Mapping[str, Any], space: Mapping[str, Sequence[Any]]) -> list[str]:
    """Return the numeric settings that a wider range might improve."""
    return [
        name
        for name, values in space.items()
        if _is_numeric(values) and settings[name] in _open_ends(values)
    ]


def _open_ends(values: Sequence[float]) -> set[float]:
    """Zero is a natural end, and so is 1 for a share."""
    ends = {min(values), max(values)}
    return set() if ends == {0, 1} else ends - {0}


def _is_numeric(values: Sequence[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)
