import numpy as np
from pydantic import NonNegativeInt

from recsys.content import Content
from recsys.contract import Algorithm, Effort, Histories, Scorer, Training
from recsys.matrices import Floats


class Random(Algorithm):
    """Each user gets the items in a seeded order of their own: the level of chance."""

    family = "baseline"
    gist = "Each user sees items drawn at random."
    effort = Effort.QUERY
    seed: NonNegativeInt = 0

    def fit(self, train: Training, content: Content) -> Scorer:
        def score(histories: Histories) -> Floats:
            scores = np.empty(histories.items.shape, np.float32)
            for user, row in zip(histories.users, scores, strict=True):
                np.random.default_rng([self.seed, user]).random(dtype=np.float32, out=row)
            return scores

        return score
