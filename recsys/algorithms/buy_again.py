from collections.abc import Collection

from pydantic import PositiveFloat

from recsys.content import Content
from recsys.contract import Algorithm, Effort, Scorer, Training
from recsys.decay import HALF_LIVES, Fading
from recsys.matrices import Csr
from recsys.topk import Product


class BuyAgain(Algorithm):
    """Each user gets their own items, by how often they took each, and how lately."""

    family = "baseline"
    gist = "Each user sees what they have taken before, most often and most lately."
    effort = Effort.QUERY
    only_repeats = True
    half_life_days: PositiveFloat = 365.0
    search = {"half_life_days": HALF_LIVES}

    @property
    def event_columns(self) -> Collection[str]:
        return "user", "item", "time", "weight"

    def fit(self, train: Training, content: Content) -> Scorer:
        cells = train.events["user"].to_numpy(), train.events["item"].to_numpy()
        weights = Fading(train.events["time"], self.half_life_days).weights(train.events)
        own = Csr((weights, cells), train.matrix.shape)
        return lambda histories: Product.of(own[histories.users])
