from recsys.content import Content
from recsys.contract import NEIGHBOURS, Algorithm, Scorer
from recsys.matrices import Csr, inverse_power, row_sums, scaled
from recsys.settings import Count
from recsys.topk import Product, nearest


class ItemKnn(Algorithm):
    """A candidate scores its cosines to those of its nearest items that the user has."""

    family = "collaborative"
    neighbours: Count = 100
    search = {"neighbours": NEIGHBOURS}

    def fit(self, train: Csr, content: Content) -> Scorer:
        by_item = train.T.tocsr()
        norms = inverse_power(row_sums(by_item), 0.5)
        near = nearest(Product(by_item, scaled(train, columns=norms)), self.neighbours)
        weights = scaled(near, rows=norms).T.tocsr()
        return lambda users: Product(train[users], weights)
