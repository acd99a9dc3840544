from recsys.content import Content
from recsys.contract import RECENCIES, Effort, Histories, Scorer, TermAlgorithm, Training
from recsys.matrices import unit_rows
from recsys.settings import Count
from recsys.text import WEIGHTINGS
from recsys.topk import Product, top_k


class Upa(TermAlgorithm):
    """Items rank by cosine to the heaviest terms of a user's items (Glauber and Loula, 2019)."""

    gist = "It sums up a user's items in keywords, and suggests items that match them."
    effort = Effort.COUNTING
    terms: Count = 100
    search = {
        "recency": RECENCIES,
        "terms": (10, 25, 50, 100, 250, 500, 1000),
        "weighting": WEIGHTINGS,
    }

    def fit(self, train: Training, content: Content) -> Scorer:
        vectors = self.vectors(content)
        by_term = content.once(self, lambda: unit_rows(vectors).T.tocsr())

        def score(histories: Histories) -> Product:
            profiles = top_k(Product(histories.items, vectors), self.terms).matrix()
            return Product(unit_rows(profiles), by_term)

        return score
