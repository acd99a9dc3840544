from recsys.content import Content
from recsys.contract import NEIGHBOURS, Scorer, TermAlgorithm
from recsys.matrices import Csr, unit_rows
from recsys.settings import Count
from recsys.text import WEIGHTINGS
from recsys.topk import Product, nearest


class Sup(TermAlgorithm):
    """Each of a user's items votes for its most similar items (Glauber and Loula, 2019)."""

    neighbours: Count = 50
    search = {"neighbours": NEIGHBOURS, "weighting": WEIGHTINGS}

    def fit(self, train: Csr, content: Content) -> Scorer:
        def similar() -> Csr:
            vectors = unit_rows(self.vectors(content))
            return nearest(Product(vectors, vectors.T.tocsr()), self.neighbours)

        votes = content.once(self, similar)
        return lambda users: Product(train[users], votes)
