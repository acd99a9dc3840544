import numpy as np

from recsys.content import Content
from recsys.contract import Algorithm, Scorer
from recsys.matrices import Csr, one_hot
from recsys.topk import Product


class Popular(Algorithm):
    """Everyone gets the items with the most users in training."""

    family = "baseline"

    def fit(self, train: Csr, content: Content) -> Scorer:
        counts = Csr(train.sum(axis=0)[np.newaxis])
        return lambda users: Product(one_hot(np.zeros_like(users), 1), counts)
