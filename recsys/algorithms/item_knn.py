from collections.abc import Iterator, Sequence
from functools import partial

from scipy import sparse

from recsys.content import Content
from recsys.contract import NEIGHBOURS, RECENCIES, Effort, Fold, Neighbourhood, Scorer, Training
from recsys.dense import counts
from recsys.machine import two_at_a_time
from recsys.matrices import Csr, Floats, Ints, inverse_power, row_sums, scaled
from recsys.operands import counting_work
from recsys.settings import Count
from recsys.sharing import differences
from recsys.topk import Product, nearest

_BLOCK_CELLS = 2**26  # 256 MB of counts at a time
_SHARED_NEIGHBOURS = 2**27  # sharing holds every fold's neighbours at once: about 1 GB at most


class ItemKnn(Neighbourhood):
    """A candidate scores its cosines to those of its nearest items that the user has."""

    gist = "It suggests items that are often taken by the same people as a user's items."
    effort = Effort.COUNTING
    neighbours: Count = 100
    search = {"recency": RECENCIES, "neighbours": NEIGHBOURS}

    def fit(self, train: Training, content: Content) -> Scorer:
        matrix, norms = train.matrix, _norms(train.matrix)
        return _scorer(nearest(Product(matrix.T.tocsr(), matrix, norms), self.neighbours), norms)

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Count once, and take each fold's missing pairs away. Whole numbers keep that exact."""
        whole, changed = differences(folds)
        items = whole.shape[1]
        held = len(folds) * items * min(self.neighbours, items)
        if not changed or counting_work(whole) < items**2 or held > _SHARED_NEIGHBOURS:
            return super().fit_all(folds, content)
        shared = [
            _SharedFit(whole, fold.train, own) for fold, own in zip(folds, changed, strict=True)
        ]
        by_item, height = whole.T.tocsr(), max(1, _BLOCK_CELLS // items)
        for first in range(0, items, height):
            together = counts(by_item[first : first + height], whole)
            add = partial(_SharedFit.add, together=together, first=first, k=self.neighbours)
            for _ in two_at_a_time(add, shared):  # the work is done only as its results are taken
                pass
        return two_at_a_time(_SharedFit.scorer, shared)


class _SharedFit:
    """One fold's neighbours, found block by block from counts over all the folds' pairs."""

    def __init__(self, whole: Csr, train: Csr, changed: Ints) -> None:
        before, after = whole[changed], train[changed]
        missing = before - after
        self._left = -sparse.vstack([missing, after]).T.tocsr()
        self._right = sparse.vstack([before, missing])
        self._norms = _norms(train)
        self._blocks: list[Csr] = []

    def add(self, together: Floats, first: int, k: int) -> None:
        left = self._left[first : first + len(together)]
        self._blocks.append(nearest(Product(left, self._right, self._norms, together), k, first))

    def scorer(self) -> Scorer:
        return _scorer(sparse.vstack(self._blocks), self._norms)


def _norms(train: Csr) -> Floats:
    return inverse_power(row_sums(train.T), 0.5)


def _scorer(near: Csr, norms: Floats) -> Scorer:
    weights = scaled(near, rows=norms).T.tocsr()
    return lambda histories: Product(histories.items, weights)
