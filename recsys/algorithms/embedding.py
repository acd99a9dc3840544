import numpy as np

from recsys.content import Content
from recsys.contract import RECENCIES, ContentAlgorithm, Effort, Histories, Scorer, Training
from recsys.errors import Problem
from recsys.matrices import Floats, inverse_power


class Embedding(ContentAlgorithm):
    """Items rank by cosine to the mean of a user's items, as a sentence model sees them."""

    gist = "It suggests items whose descriptions mean much the same as those of a user's items."
    effort = Effort.PRETRAINED
    model: str = "Xenova/all-MiniLM-L6-v2"
    search = {"recency": RECENCIES}

    def fit(self, train: Training, content: Content) -> Scorer:
        vectors = content.once(self, lambda: self._vectors(content))
        blank = ~vectors.any(axis=1)

        def score(histories: Histories) -> Floats:
            profiles = _unit(histories.items @ vectors)
            scores = profiles @ vectors.T
            scores[:, blank] = scores[~profiles.any(axis=1)] = -np.inf
            return scores

        return score

    def _vectors(self, content: Content) -> Floats:
        if content.encoder is None:
            raise Problem("embedding needs Content(encoder=...), such as a SentenceEncoder")
        texts = content.texts(self.attributes)
        described = [index for index, text in enumerate(texts) if text.strip()]
        if not described:
            return np.zeros((len(texts), 1), np.float32)
        found = _unit(content.encoder(self.model, [texts[index] for index in described]))
        vectors = np.zeros((len(texts), found.shape[1]), np.float32)
        # What all the items share would otherwise swamp a mean of many.
        vectors[described] = _unit(found - found.mean(axis=0))
        return vectors


def _unit(rows: Floats) -> Floats:
    return (rows * inverse_power(np.linalg.norm(rows, axis=1))[:, None]).astype(np.float32)
