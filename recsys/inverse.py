"""EASE's P = inverse(X'X + l2 I), from whichever side of X is the shorter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recsys.contract import Histories
from recsys.dense import Dense, add_sparse, counts, product
from recsys.machine import require_memory
from recsys.matrices import Csr, Ints, in_parts
from recsys.operands import product_work

_BLOCK_CELLS = 2**23


@dataclass(frozen=True)
class Change:
    """What P makes of A, some rows of X, and of M, the cells that are to go from them.

    A P and M P are in coordinates of the inverse's choosing. Rows may be added and scaled in them.
    """

    a_p: Dense
    m_p: Dense
    a_p_a: Dense
    m_p_a: Dense
    m_p_m: Dense
    over_items: Callable[[Dense], Dense]
    """Turns rows in those coordinates into rows with a column for each item."""


class Inverse(ABC):
    diagonal: Dense

    @abstractmethod
    def of(self, histories: Histories) -> Dense:
        """Return the histories times P."""

    @abstractmethod
    def change(self, users: Ints, missing: Csr) -> Change: ...


def inverse_of(train: Csr, l2: float, precision: type) -> Inverse:
    users, items = train.shape
    return (_ByItems if items <= users else _ByUsers)(train, l2, precision)


class _ByItems(Inverse):
    def __init__(self, train: Csr, l2: float, precision: type) -> None:
        self._train, self._p = train, _inverted(train.T.tocsr(), train, l2, precision)
        self.diagonal = self._p.diagonal()

    def of(self, histories: Histories) -> Dense:
        return product(histories.items, self._p)

    def change(self, users: Ints, missing: Csr) -> Change:
        both = sparse.vstack([self._train[users], missing])
        a_p, m_p = np.vsplit(product(both, self._p), 2)
        a_p_a, m_p_a = np.vsplit(product(both, a_p.T), 2)
        return Change(a_p, m_p, a_p_a, m_p_a, product(missing, m_p.T), lambda rows: rows)


class _ByUsers(Inverse):
    """With Q = inverse(X X' + l2 I), X P = Q X, and P = (I - X' Q X) / l2 (Woodbury's identity)."""

    def __init__(self, train: Csr, l2: float, precision: type) -> None:
        self._train, self._by_item, self._l2 = train, train.T.tocsr(), l2
        self._q = _inverted(train, self._by_item, l2, precision)
        explained = np.zeros(train.shape[1])
        for items, x_q in self._columns_times_q(np.arange(len(explained))):
            explained[items] = (self._by_item[items] * x_q).sum(axis=1)
        self.diagonal = (1 - explained) / l2

    def of(self, histories: Histories) -> Dense:
        rows = histories.items
        if histories.are_strangers:
            through_users = self._through_users(rows)
        elif (rows != self._train[histories.users]).nnz:
            through_users = self._times_q((rows.astype(self._q.dtype) @ self._by_item).toarray())
        else:
            return product(self._by_item, self._q[histories.users].T).T
        found = product(self._by_item, -through_users.T).T
        add_sparse(found, rows)
        found /= self._l2
        return found

    def change(self, users: Ints, missing: Csr) -> Change:
        """The coordinates weigh the rows of X and of M, which are fewer than the items."""
        basis, identity = sparse.vstack([self._train, missing]).T.tocsr(), np.eye(len(users))
        q_rows, m_x_q = self._q[users], self._through_users(missing)
        m_p = np.hstack([m_x_q, -identity]) / -self._l2
        return Change(
            a_p=np.hstack([q_rows, np.zeros_like(identity)]),
            m_p=m_p,
            a_p_a=identity - self._l2 * q_rows[:, users],
            m_p_a=m_x_q[:, users],
            m_p_m=product(missing @ basis, m_p.T),
            over_items=lambda rows: product(basis, rows.T).T,
        )

    def _times_q(self, rows: Dense) -> Dense:
        """By SciPy's BLAS. NumPy's rounds by its threads, which some runs limit and others not."""
        from scipy.linalg import get_blas_funcs

        return get_blas_funcs("gemm", [self._q])(1, self._q.T, rows.T).T

    def _through_users(self, rows: Csr) -> Dense:
        """Return M X' Q for short rows M."""
        wanted = np.unique(rows.indices)
        if product_work(rows, self._by_item) < 2 * np.diff(self._by_item.indptr)[wanted].sum():
            return product(rows @ self._by_item, self._q)
        # A bestseller would fill many rows of M X', so X' Q comes first.
        found = np.zeros((rows.shape[0], len(self._q)))
        for items, x_q in self._columns_times_q(wanted):
            found += product(rows[:, items], x_q)
        return found

    def _columns_times_q(self, items: Ints) -> Iterator[tuple[Ints, Dense]]:
        """Yield blocks of items, with their rows of X' Q."""
        side = len(self._q)
        # Each block reads the whole of Q, so blocks may grow to a quarter of its size.
        height = max(side // 4, _BLOCK_CELLS // side)
        for block in in_parts(items, height):
            yield block, product(self._by_item[block], self._q)


def _inverted(left: Csr, right: Csr, l2: float, precision: type) -> Dense:
    """Return inverse(left right + l2 I), where `right` is the transpose of `left`."""
    from scipy import linalg

    side = left.shape[0]
    require_memory(
        side**2 * 8 * 2,
        f"inverting a matrix of {side:,} x {side:,}",
        "set max_side, or list the recommenders without it",
    )
    gram: Dense = counts(left, right).astype(precision, copy=False)
    gram[np.diag_indices(side)] += l2
    # The matrix is symmetric, and its transpose is in the order that LAPACK works on in place.
    return linalg.inv(gram.T, overwrite_a=True, check_finite=False, assume_a="pos").T
