"""The built-in recommenders, by their names in a study file."""

from recsys.algorithms.buy_again import BuyAgain
from recsys.algorithms.content_ease import ContentEase
from recsys.algorithms.ease import Ease
from recsys.algorithms.embedding import Embedding
from recsys.algorithms.ials import Ials
from recsys.algorithms.item_knn import ItemKnn
from recsys.algorithms.lookalike import Lookalike
from recsys.algorithms.popular import Popular
from recsys.algorithms.random import Random
from recsys.algorithms.rp3beta import Rp3Beta
from recsys.algorithms.sequence import Sequential
from recsys.algorithms.sup import Sup
from recsys.algorithms.trending import Trending
from recsys.algorithms.upa import Upa
from recsys.algorithms.user_knn import UserKnn
from recsys.contract import Algorithm

ALGORITHMS: dict[str, type[Algorithm]] = {
    "user-knn": UserKnn,
    "item-knn": ItemKnn,
    "rp3beta": Rp3Beta,
    "ease": Ease,
    "ials": Ials,
    "sequence": Sequential,
    "sup": Sup,
    "upa": Upa,
    "content-ease": ContentEase,
    "lookalike": Lookalike,
    "embedding": Embedding,
    "popular": Popular,
    "trending": Trending,
    "buy-again": BuyAgain,
    "random": Random,
}
