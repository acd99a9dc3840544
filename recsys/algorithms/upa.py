from recsys.content import Content
from recsys.contract import Scorer, TermAlgorithm
from recsys.matrices import Csr, Ints, unit_rows
from recsys.settings import Count
from recsys.text import WEIGHTINGS
from recsys.topk import Product, top_k


class Upa(TermAlgorithm):
    """Items rank by cosine to the heaviest terms of a user's items (Glauber and Loula, 2019)."""

    terms: Count = 100
    search = {"terms": (10, 25, 50, 100, 250, 500, 1000), "weighting": WEIGHTINGS}

    def fit(self, train: Csr, content: Content) -> Scorer:
        vectors = self.vectors(content)
        by_term = content.once(self, lambda: unit_rows(vectors).T.tocsr())

        def score(users: Ints) -> Product:
            profiles = top_k(Product(train[users], vectors), self.terms).matrix()
            return Product(unit_rows(profiles), by_term)

        return score
