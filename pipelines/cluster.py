"""Spreads a recommender's folds over a Dask cluster. Workers run the harness; the driver writes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from pipelines.warehouse.fingerprint import code_fingerprint
from recsys.content import Content
from recsys.contract import Algorithm, Fold
from recsys.errors import Problem, needs_extra
from recsys.harness import recommend_all
from recsys.machine import on_one_thread
from recsys.matrices import Ints, with_values
from recsys.topk import Ranking

_TIMEOUT_SECONDS = 20
_ATTEMPTS = 4
_BLOCK_USERS = 50_000  # the most that a lost worker sets a run back, for each of its threads


@dataclass(frozen=True)
class _Parcel:
    """Keeps Dask from looking inside what is sent."""

    content: Any


class Cluster:
    def __init__(self, address: str) -> None:
        with needs_extra("cluster"):
            from distributed import Client
        try:
            self._client: Any = Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Problem(f"no Dask scheduler answers at {address}: {error}") from error
        self._address = address
        self._sent: dict[int, tuple[object, Any]] = {}

    def close(self) -> None:
        self._client.close()

    def recommend(
        self, model: Algorithm, work: Sequence[tuple[Fold, Content, int]]
    ) -> list[Ranking]:
        """Return the lists for each fold, with its content, to its length."""
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        # A block repeats its fold's fit, so folds are cut only to keep every thread busy.
        spread = ceil(self._threads() / max(len(work), 1))
        blocks = {
            (number, index): users
            for number, (fold, _, _) in enumerate(work)
            for index, users in enumerate(
                np.array_split(fold.users, max(spread, ceil(len(fold.users) / _BLOCK_USERS)))
            )
        }
        done: dict[tuple[int, int], Ranking] = {}
        # Dask reruns a lost task, but not one whose data was lost with it.
        for _ in range(_ATTEMPTS):
            tasks = {}
            with suppress(OSError, FutureCancelledError):  # a worker died while data was sent
                for key, users in blocks.items():
                    if key not in done:
                        tasks[key] = self._submit(model, *work[key[0]], users)
            for key, task in tasks.items():
                with suppress(KilledWorker, FutureCancelledError):
                    done[key] = task.result()
        if len(done) < len(blocks):
            raise Problem(f"the cluster at {self._address} keeps losing its workers")
        return [
            Ranking.stack([done[key] for key in blocks if key[0] == number])
            for number in range(len(work))
        ]

    def _submit(self, model: Algorithm, fold: Fold, content: Content, k: int, users: Ints) -> Any:
        task = _Parcel((model, users, k, code_fingerprint()))
        items = self._send(content) if content.items.columns else _Parcel(content)
        # Folds with more than their matrices are made for each call, and too large to hold on to.
        extras = fold.events, fold.steps, fold.pairs
        data = self._send(fold, keep=all(extra is None for extra in extras))
        return self._client.submit(_work, task, data, items, pure=False)

    def _threads(self) -> int:
        """Wait for a worker, and count the cluster's threads."""
        try:
            self._client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
            return sum(self._client.nthreads().values())
        except TimeoutError as error:
            raise Problem(f"the Dask scheduler at {self._address} has no workers") from error
        except (OSError, RuntimeError) as error:
            raise Problem(f"the Dask scheduler at {self._address} was lost") from error

    def _send(self, data: Fold | Content, *, keep: bool = True) -> Any:
        """Send something once in a run, unless it is lost. Workers copy it from each other."""
        if id(data) in self._sent and self._sent[id(data)][1].status == "finished":
            return self._sent[id(data)][1]
        self._threads()
        light = _packed(data) if isinstance(data, Fold) else data
        future = self._client.scatter(_Parcel(light), hash=False)
        if keep:
            self._sent[id(data)] = data, future  # holding `data` keeps its id from being reused
        return future


def _work(task: _Parcel, fold: _Parcel, content: _Parcel) -> Ranking:
    model, users, k, code = task.content
    if code != code_fingerprint():
        raise Problem("a worker has other versions of recsys-compare or its libraries than this")
    with on_one_thread():  # Dask runs a task on each of a worker's threads
        folds = [Fold(**fold.content, users=users)]
        return next(recommend_all(model, folds, content.content, k))


def _packed(fold: Fold) -> dict[str, Any]:
    """Return all but the users, who go with each task. A binary matrix needs only a byte a cell."""
    parts = {name: part for name, part in vars(fold).items() if name != "users"}
    for name in ("train", "exclude"):
        parts[name] = with_values(parts[name], np.ones(parts[name].nnz, bool))
    return parts
