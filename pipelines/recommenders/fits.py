"""Fitted models, kept for as long as this run will ask them something more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import psutil

from recsys.contract import Scorer

_MOST_BYTES = 4.5e9  # past this, fitting again is the lesser evil
_LEAST_FREE_BYTES = 2e9


@dataclass
class Fits:
    """One recommender's at one stage. A fit gives the same scores whether kept or made again."""

    _kept: dict[tuple[str, int], Scorer] = field(default_factory=dict)
    _latest: str = ""
    _best: str = ""

    def each(self, key: str, folds: list[int], fitting: Iterable[Scorer]) -> Iterator[Scorer]:
        """Yield each fold's scorer under some settings: those kept, or else from `fitting`."""
        self._latest = key
        before = self._kept.copy()  # two hybrids may be asking at once
        self._kept = {at: kept for at, kept in before.items() if at[0] in (key, self._best)}
        if all((key, fold) in before for fold in folds):
            yield from (before[key, fold] for fold in folds)
            return
        del before  # or the fits that were just dropped would outlast the next
        for fold, scorer in zip(folds, fitting, strict=True):
            if _has_room():
                self._kept[key, fold] = scorer
            yield scorer

    def keep_latest(self) -> None:
        """Let the latest settings' fit outlast those of later trials."""
        self._best = self._latest

    def clear(self) -> None:
        self._kept.clear()


def _has_room() -> bool:
    used, free = psutil.Process().memory_info().rss, psutil.virtual_memory().available
    return used < _MOST_BYTES and free > _LEAST_FREE_BYTES
