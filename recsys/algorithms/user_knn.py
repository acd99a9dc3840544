from typing import Literal

from recsys.content import Content
from recsys.contract import (
    NEIGHBOURS,
    RECENCIES,
    Effort,
    Histories,
    Neighbourhood,
    Scorer,
    Training,
)
from recsys.matrices import inverse_norms, inverse_power, one_hot, row_sums, scaled
from recsys.settings import Count
from recsys.topk import Product, top_k


class UserKnn(Neighbourhood):
    """The most cosine-similar other users vote for their items (Su and Khoshgoftaar, 2009)."""

    gist = "It finds the users who are most like a user, and suggests what they took."
    effort = Effort.COUNTING
    neighbours: Count = 75
    votes: Literal["similarity", "count"] = "similarity"
    search = {"recency": RECENCIES, "neighbours": NEIGHBOURS}

    def fit(self, train: Training, content: Content) -> Scorer:
        matrix = train.matrix
        by_item, norms = matrix.T.tocsr(), inverse_power(row_sums(matrix), 0.5)

        def score(histories: Histories) -> Product:
            themselves = None if histories.are_strangers else one_hot(histories.users, len(norms))
            alike = Product(histories.items, by_item, norms)
            near = top_k(alike, self.neighbours, themselves).matrix()
            if self.votes == "count":
                return Product(near.sign(), matrix)
            return Product(scaled(near, inverse_norms(histories.items)), matrix)

        return score
