from recsys.content import Content
from recsys.contract import ContentAlgorithm, Scorer
from recsys.matrices import Csr, unit_rows
from recsys.settings import Count
from recsys.topk import Product, nearest


class Sup(ContentAlgorithm):
    """Each of a user's items votes for its most similar items (Glauber and Loula, 2019)."""

    neighbours: Count = 50

    def fit(self, train: Csr, content: Content) -> Scorer:
        vectors = content.vectors(self.attributes)
        votes = content.once(self, lambda: nearest(unit_rows(vectors), self.neighbours))
        return lambda users: Product(train[users], votes)
