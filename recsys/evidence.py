"""What a learnt hybrid knows of each pair in a pool."""

import numpy as np

from recsys.hybrid import POOLED_DEPTH, Pool
from recsys.matrices import Floats, Ints, row_sums

_TINY = np.float32(1e-30)


class Evidence:
    """All arrays are features x pairs. Nothing in them depends on who else is in the pool."""

    def __init__(self, pool: Pool, means: Floats, *, knows_behaviour: bool) -> None:
        """`means` are the typical sizes of the scores, taken once from the validation fold."""
        self.pool, self._means = pool, means[:, None] + _TINY
        self._tops = np.full((len(pool.scores), len(pool.lengths)), _TINY)
        if len(firsts := np.flatnonzero(np.diff(pool.rows, prepend=-1))):
            sizes = np.maximum.reduceat(np.abs(pool.scores), firsts, axis=1)
            self._tops[:, pool.rows[firsts]] += sizes
        self._history = np.log1p(row_sums(pool.fold.train)[pool.fold.users])
        self._of_items = _of_items(pool)
        if not knows_behaviour:
            self._of_items[:] = 0

    def of_members(self, pairs: Ints | slice) -> Floats:
        """Whether and where each member lists the pair, and its scores on two scales."""
        ranks, scores = self.pool.ranks[:, pairs], self.pool.scores[:, pairs]
        beyond = np.float32(POOLED_DEPTH + 1)
        return np.vstack(
            [
                np.isfinite(ranks),
                np.log(beyond / np.minimum(ranks, beyond)),
                self.over_top(pairs),
                np.log1p(np.maximum(scores, 0) / self._means),
            ]
        )

    @property
    def members_over_top(self) -> slice:
        """Where `of_members` has each member's own score over the user's top one."""
        members = len(self.pool.ranks)
        return slice(2 * members, 3 * members)

    def over_top(self, pairs: Ints | slice) -> Floats:
        return self.pool.scores[:, pairs] / self._tops[:, self.pool.rows[pairs]]

    def context(self, pairs: Ints | slice) -> Floats:
        """The length of the user's history, the item's popularity, and how late it comes."""
        history = self._history[self.pool.rows[pairs]]
        return np.vstack([history, self._of_items[:, self.pool.items[pairs]]])


def _of_items(pool: Pool) -> Floats:
    """An item with no users counts as having one; see `recsys.combiner`."""
    train, steps = pool.fold.train, pool.fold.steps
    users = np.maximum(row_sums(train.T), 1)
    # A later fold has more data, so counts are taken relative to the mean.
    mean = max(train.nnz, 1) / max(int(np.count_nonzero(row_sums(train.T))), 1)
    rows = [np.log(users / mean)]
    if steps is not None:
        lately = np.bincount(steps.indices, 1 / steps.data, train.shape[1])
        rows += [np.log1p(lately), (lately + 1) / (users + 3)]
    return np.array(rows, np.float32)
