import numpy as np
from pydantic import NonNegativeInt, PositiveFloat
from scipy import sparse

from recsys.content import Content
from recsys.contract import Algorithm, Histories, Scorer, Training
from recsys.errors import needs_extra
from recsys.machine import require_memory
from recsys.matrices import Floats, row_sums
from recsys.settings import Count


class Ials(Algorithm):
    """Matrix factorisation for implicit feedback (Hu, Koren and Volinsky, 2008), by irspack."""

    family = "collaborative"
    gist = "It learns each user's tastes from what everyone took, and suggests items that fit."
    factors: Count = 64
    l2: PositiveFloat = 50.0
    alpha: PositiveFloat = 9.0
    epochs: Count = 15
    seed: NonNegativeInt = 0
    search = {
        "alpha": (0.3, 1.0, 3.0, 9.0, 30.0, 100.0),
        "l2": (0.5, 5.0, 15.0, 50.0, 150.0, 500.0),
        "factors": (16, 32, 64, 128, 256),
    }

    def fit(self, train: Training, content: Content) -> Scorer:
        with needs_extra("ials"):
            from irspack.recommenders.ials import IALSRecommender
        size = (sum(train.matrix.shape) + self.factors) * self.factors * 16
        require_memory(size, f"{self.factors:,} factors", "lower factors")
        model = IALSRecommender(
            sparse.csr_matrix(train.weights * self.alpha),
            n_components=self.factors,
            alpha0=1.0,
            nu=0.0,
            reg=self.l2,
            loss_type="ORIGINAL",
            random_seed=self.seed,
        )
        model.start_learning()  # `learn` would draw a progress bar of its own
        for _ in range(self.epochs):
            model.run_epoch()
        unseen, idle = row_sums(train.matrix.T) == 0, row_sums(train.matrix) == 0

        def score(histories: Histories) -> Floats:
            users = histories.users
            scores = model.get_user_embedding()[users] @ model.get_item_embedding().T
            scores[:, unseen] = scores[idle[users]] = -np.inf
            return scores

        return score
