import numpy as np
from pydantic import NonNegativeInt

from recsys.content import Content
from recsys.contract import Algorithm, Scorer
from recsys.matrices import Csr, Floats, Ints


class Random(Algorithm):
    """Each user gets the items in a seeded order of their own: the level of chance."""

    family = "baseline"
    seed: NonNegativeInt = 0

    def fit(self, train: Csr, content: Content) -> Scorer:
        def score(users: Ints) -> Floats:
            scores = np.empty((len(users), train.shape[1]), np.float32)
            for user, row in zip(users, scores, strict=True):
                np.random.default_rng([self.seed, user]).random(dtype=np.float32, out=row)
            return scores

        return score
