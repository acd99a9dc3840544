"""The built-in recommenders, by their names in a study file."""

from recsys.algorithms.popular import Popular
from recsys.algorithms.random import Random
from recsys.algorithms.sup import Sup
from recsys.algorithms.upa import Upa
from recsys.algorithms.user_knn import UserKnn
from recsys.contract import Algorithm

ALGORITHMS: dict[str, type[Algorithm]] = {
    "user-knn": UserKnn,
    "sup": Sup,
    "upa": Upa,
    "popular": Popular,
    "random": Random,
}
