from recsys.content import Content
from recsys.contract import ContentAlgorithm, Scorer
from recsys.matrices import Csr, Ints, unit_rows
from recsys.settings import Count
from recsys.topk import Product, top_k


class Upa(ContentAlgorithm):
    """Items rank by cosine to the heaviest terms of a user's items (Glauber and Loula, 2019)."""

    terms: Count = 100

    def fit(self, train: Csr, content: Content) -> Scorer:
        vectors = content.vectors(self.attributes)
        by_term = content.once(self, lambda: unit_rows(vectors).T.tocsr())

        def score(users: Ints) -> Product:
            profiles = top_k(Product(train[users], vectors), self.terms).matrix()
            return Product(unit_rows(profiles), by_term)

        return score
