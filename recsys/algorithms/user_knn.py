from typing import Literal

from recsys.content import Content
from recsys.contract import NEIGHBOURS, Algorithm, Scorer
from recsys.matrices import Csr, Ints, one_hot, unit_rows
from recsys.settings import Count
from recsys.topk import Product, top_k


class UserKnn(Algorithm):
    """The most cosine-similar other users vote for their items (Su and Khoshgoftaar, 2009)."""

    family = "collaborative"
    neighbours: Count = 75
    votes: Literal["similarity", "count"] = "similarity"
    search = {"neighbours": NEIGHBOURS}

    def fit(self, train: Csr, content: Content) -> Scorer:
        profiles = unit_rows(train)
        by_item = profiles.T.tocsr()

        def score(users: Ints) -> Product:
            themselves = one_hot(users, train.shape[0])
            voters = top_k(Product(profiles[users], by_item), self.neighbours, themselves).matrix()
            if self.votes == "count":
                voters.data[:] = 1
            return Product(voters, train)

        return score
