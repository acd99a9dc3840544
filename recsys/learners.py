"""Runs scikit-learn on our threads, not on its own.

Its threads wait for one another by spinning, which is ten times slower when cores are shared.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from recsys.machine import two_at_a_time

T = TypeVar("T")
U = TypeVar("U")


def side_by_side(work: Callable[[T], U], tasks: Sequence[T]) -> list[U]:
    def limited(task: T) -> U:
        _pools().limit(limits=1, user_api="openmp")  # this limit belongs to the thread
        return work(task)

    with _pools().limit(limits=1, user_api="openmp"):
        return list(two_at_a_time(limited, tasks))


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    from recsys import scikit  # noqa: F401  # it loads the libraries that the controller finds

    return ThreadpoolController()
