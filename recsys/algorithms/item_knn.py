from collections.abc import Iterator, Sequence
from dataclasses import replace

from scipy import sparse

from recsys.content import Content
from recsys.contract import NEIGHBOURS, Fold, Neighbourhood, Scorer
from recsys.dense import counts
from recsys.machine import two_at_a_time
from recsys.matrices import Csr, inverse_power, row_sums, scaled
from recsys.settings import Count
from recsys.sharing import differences
from recsys.topk import Product, nearest

_SHARED_CELLS = 2**28  # the most items x items for which counts are kept: about 1 GB


class ItemKnn(Neighbourhood):
    """A candidate scores its cosines to those of its nearest items that the user has."""

    neighbours: Count = 100
    search = {"neighbours": NEIGHBOURS}

    def fit(self, train: Csr, content: Content) -> Scorer:
        return self._scorer(train, Product(train.T.tocsr(), train))

    def fit_all(self, folds: Sequence[Fold], content: Content) -> Iterator[Scorer]:
        """Count once, and take each fold's missing pairs away. Whole numbers keep that exact."""
        whole, changed = differences(folds)
        cells, additions = whole.shape[1] ** 2, (row_sums(whole) ** 2).sum()
        if not changed or cells > min(_SHARED_CELLS, 4 * additions):
            return super().fit_all(folds, content)
        together = counts(whole.T.tocsr(), whole)

        def fit(index: int) -> Scorer:
            train, users = folds[index].train, changed[index]
            before, after = whole[users], train[users]
            missing = before - after
            left, right = sparse.vstack([missing, after]), sparse.vstack([before, missing])
            return self._scorer(train, Product(-left.T.tocsr(), right, base=together))

        return two_at_a_time(fit, range(len(folds)))

    def _scorer(self, train: Csr, shared_users: Product) -> Scorer:
        norms = inverse_power(row_sums(train.T), 0.5)
        near = nearest(replace(shared_users, scale=norms), self.neighbours)
        weights = scaled(near, rows=norms).T.tocsr()
        return lambda users: Product(train[users], weights)
