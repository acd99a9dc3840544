import numpy as np

from recsys.content import Content
from recsys.contract import Algorithm, Effort, Scorer, Training
from recsys.matrices import Csr, Floats, one_hot
from recsys.topk import Product


class Popular(Algorithm):
    """Everyone gets the items with the most users in training."""

    family = "baseline"
    gist = "Everyone sees the items that most users have taken."
    effort = Effort.ONE_LIST
    scores_strangers = True

    def fit(self, train: Training, content: Content) -> Scorer:
        return same_for_all(train.buyers)


def same_for_all(scores: Floats) -> Scorer:
    row = Csr(scores[np.newaxis])
    return lambda histories: Product(one_hot(np.zeros_like(histories.users), 1), row)
