"""Spreads a recommender's folds over a Dask cluster. Workers run the harness; the driver writes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from pipelines.warehouse.fingerprint import code_fingerprint
from recsys.content import Content
from recsys.contract import Algorithm, Fold
from recsys.errors import Problem, needs_extra
from recsys.harness import recommend
from recsys.machine import on_one_thread
from recsys.matrices import Csr, with_values
from recsys.topk import Ranking

_TIMEOUT_SECONDS = 20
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
        self, model: Algorithm, folds: Mapping[int, Fold], content: Content, k: int
    ) -> dict[int, Ranking]:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        # A block repeats its fold's fit, so folds are cut only to keep every thread busy.
        spread = ceil(self._threads() / max(len(folds), 1))
        tasks = {
            number: [
                self._client.submit(
                    _work,
                    _Parcel((model, users, k, code_fingerprint())),
                    self._send(fold),
                    self._send(content) if len(content.items.columns) else _Parcel(content),
                    pure=False,
                )
                for users in np.array_split(
                    fold.users, max(spread, ceil(len(fold.users) / _BLOCK_USERS))
                )
            ]
            for number, fold in folds.items()
        }
        try:
            return {
                number: Ranking.stack(self._client.gather(own)) for number, own in tasks.items()
            }
        except (KilledWorker, FutureCancelledError) as error:
            raise Problem(f"the cluster at {self._address} lost its workers: {error}") from error

    def _threads(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise Problem(f"the Dask scheduler at {self._address} has no workers") from error
        return sum(self._client.nthreads().values())

    def _send(self, data: Fold | Content) -> Any:
        """Send something to every worker, once in a run."""
        if id(data) not in self._sent:
            light = _with_ones(data, np.bool_) if isinstance(data, Fold) else data
            future = self._client.scatter(_Parcel(light), broadcast=True, hash=False)
            self._sent[id(data)] = data, future  # holding `data` keeps its id from being reused
        return self._sent[id(data)][1]


def _work(task: _Parcel, fold: _Parcel, content: _Parcel) -> Ranking:
    model, users, k, code = task.content
    if code != code_fingerprint():
        raise Problem("a worker has other versions of recsys-compare or its libraries than this")
    with on_one_thread():  # Dask runs a task on each of a worker's threads
        return recommend(
            model, replace(_with_ones(fold.content, np.float32), users=users), content.content, k
        )


def _with_ones(fold: Fold, kind: type) -> Fold:
    """Store the matrices' values, all ones, as another type: a byte each is enough to send."""

    def retyped(matrix: Csr) -> Csr:
        return with_values(matrix, np.ones(matrix.nnz, kind))

    return replace(fold, train=retyped(fold.train), exclude=retyped(fold.exclude))
