"""All that we use of scikit-learn. It takes a second to import, so import this only where needed.

Threads that import parts of one package at once can each find it half made. Here they take turns.
"""

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

__all__ = [
    "ENGLISH_STOP_WORDS",
    "HistGradientBoostingClassifier",
    "LogisticRegression",
    "randomized_svd",
]
