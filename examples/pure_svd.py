"""A plug-in that wraps another library's model: scikit-learn's truncated SVD."""

from sklearn.decomposition import TruncatedSVD


class PureSVD:
    """Cremonesi, Koren and Turrin (2010). A low-rank copy of the matrix gives the scores."""

    def __init__(self, factors=20):
        self.factors = factors

    def fit(self, train, content):
        self.svd = TruncatedSVD(min(self.factors, min(train.shape) - 1), random_state=0)
        self.tastes = self.svd.fit_transform(train)

    def score(self, users):
        return self.tastes[users] @ self.svd.components_
