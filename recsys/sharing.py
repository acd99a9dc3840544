"""Finds out whether folds are alike enough to share work."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from recsys.contract import Fold
from recsys.matrices import Csr, Ints


def differences(folds: Sequence[Fold]) -> tuple[Csr, list[Ints]]:
    """Return all the folds' training pairs together, and the users of whom each fold lacks some.

    The list is empty if sharing would not pay: the folds are few, or differ in most users.
    """
    if len(folds) < 3:
        return Csr((0, 0)), []
    whole = reduce(lambda one, other: one.maximum(other), (fold.train for fold in folds))
    changed: list[Ints] = [
        np.flatnonzero(np.diff(whole.indptr - fold.train.indptr)) for fold in folds
    ]
    return whole, changed if max(map(len, changed)) < whole.shape[0] / 2 else []
