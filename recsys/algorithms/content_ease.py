from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse

from recsys.content import Content
from recsys.contract import RECENCIES, Scorer, Space, TermAlgorithm, Training
from recsys.matrices import Csr, row_sums, unit_rows
from recsys.ridge import nearest_by_content, regressed
from recsys.text import Weighting
from recsys.topk import Product

_APART = 0.5
_MOST_WORK = 2e10  # items times their neighbours cubed: about a second


class ContentEase(TermAlgorithm):
    """EASE with terms in place of users: each item is a ridge regression on its nearest items."""

    gist = "It suggests items described like a user's, weighing the most telling likenesses."
    weighting: Weighting = "bm25"
    neighbours: Annotated[int, Field(ge=1, le=2000)] | None = None
    """By default 100, or for a few new items as many as `_MOST_WORK` allows, up to 500."""
    l2: Annotated[float, Field(ge=0.01, le=1e4)] = 3.0
    search: ClassVar[Space] = {"recency": RECENCIES}
    views = ({"recency": 4.0},)

    def fit(self, train: Training, content: Content) -> Scorer:
        weights = self.regression(train, content)
        return lambda histories: Product(histories.items, weights)

    def regression(self, train: Training, content: Content) -> Csr:
        """Return items x items: what each item of a history adds to each candidate's score.

        It depends on the content alone, and so serves every fold, unless all the candidates are
        new. They are then regressed on the items that a history can hold.
        """
        targets = among = np.ones(train.matrix.shape[1], bool)
        neighbours = self.neighbours or 100
        if train.is_cold:
            affordable = int(np.cbrt(_MOST_WORK / max(int(train.candidates.sum()), 1)))
            neighbours = self.neighbours or min(max(affordable, 100), 500)
            targets, among = train.candidates, row_sums(train.matrix.T) > 0
        terms = self.attributes, self.weighting, self.whole_values, self.weights
        key = "nearest", terms, neighbours, targets.tobytes(), among.tobytes()

        def regress() -> Csr:
            vectors = content.once(("balanced", terms), lambda: self._balanced(content))
            near = content.once(
                key, lambda: nearest_by_content(vectors, neighbours, targets, among)
            )
            return regressed(vectors, near, self.l2).T.tocsr()

        return content.once((key, self.l2), regress)

    def _balanced(self, content: Content) -> Csr:
        """Add each attribute on its own, so that a long synopsis cannot drown a director."""
        whole, names = unit_rows(self.vectors(content)), self.attributes or content.items.columns
        if len(names) == 1:
            return whole
        each = [
            unit_rows(content.vectors([name], self.weighting, self.whole_values))
            * (self.weights or {}).get(name, 1)
            for name in names
        ]
        return sparse.hstack([whole, _APART * unit_rows(sparse.hstack(each, "csr"))], "csr")
