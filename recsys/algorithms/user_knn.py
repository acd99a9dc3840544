from typing import Literal

from recsys.content import Content
from recsys.contract import NEIGHBOURS, Neighbourhood, Scorer
from recsys.matrices import Csr, Ints, inverse_power, one_hot, row_sums, scaled
from recsys.settings import Count
from recsys.topk import Product, top_k


class UserKnn(Neighbourhood):
    """The most cosine-similar other users vote for their items (Su and Khoshgoftaar, 2009)."""

    neighbours: Count = 75
    votes: Literal["similarity", "count"] = "similarity"
    search = {"neighbours": NEIGHBOURS}

    def fit(self, train: Csr, content: Content) -> Scorer:
        by_item, norms = train.T.tocsr(), inverse_power(row_sums(train), 0.5)

        def score(users: Ints) -> Product:
            themselves = one_hot(users, train.shape[0])
            near = top_k(
                Product(train[users], by_item, norms), self.neighbours, themselves
            ).matrix()
            return Product(
                near.sign() if self.votes == "count" else scaled(near, norms[users]), train
            )

        return score
