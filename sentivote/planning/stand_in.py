"""A quick student that learns from the rows labelled so far. Its guesses are hints, never votes."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge

from sentivote.sentiment import Floats

_MOST_LESSONS = 60_000
_MOST_CHARACTERS = 3000
# Words, and single characters for emoji, punctuation and scripts that are written without spaces.
_TOKEN = r"[^\W\u0e00-\u0e7f\u3040-\u9fff]+|\S"
_VECTORIZER = HashingVectorizer(
    token_pattern=_TOKEN, ngram_range=(1, 2), n_features=2**18, binary=True, norm=None, dtype=np.float32
)


def word_features(texts: np.ndarray) -> sparse.csr_matrix:
    return _VECTORIZER.transform(text[-_MOST_CHARACTERS:] for text in texts)


class StandIn:
    def __init__(self) -> None:
        self._features: list[sparse.csr_matrix] = []
        self._answers: list[Floats] = []
        self._weights: np.ndarray | None = None

    def learn(self, features: sparse.csr_matrix, probabilities: Floats) -> None:
        """Add these lessons to the earlier ones, until there are enough."""
        room = _MOST_LESSONS - sum(map(len, self._answers))
        if room <= 0 or not len(probabilities):
            return
        self._features.append(features[:room])
        self._answers.append(probabilities[:room])
        lessons = sparse.vstack(self._features)
        self._tfidf = TfidfTransformer().fit(lessons)
        model = Ridge(alpha=1.0, solver="sparse_cg", tol=1e-2)
        model.fit(self._tfidf.transform(lessons), np.vstack(self._answers).astype(np.float32))
        self._weights, self._intercept = model.coef_.T, model.intercept_

    def hints(self, features: sparse.csr_matrix) -> Floats:
        """A score for each class; no columns before the first lesson."""
        if self._weights is None:
            return np.empty((features.shape[0], 0))
        return np.asarray(4 * (self._tfidf.transform(features) @ self._weights + self._intercept), np.float64)
