"""`lasso-vote`: LASSO selects among words and pairs; an SVM, naive Bayes and a random forest vote."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, Student
from sentivote.trainers.classifiers import Linear
from sentivote.trainers.ensembles.forest import Forest
from sentivote.trainers.ensembles.selection import SELECTIONS, Columns
from sentivote.trainers.ensembles.soft_vote import SoftVote
from sentivote.trainers.examples import Examples
from sentivote.trainers.tfidf_features import TfidfFeatures

_COLUMNS_FILE, _SVM_FILE, _BAYES_FILE = "columns.npy", "svm.safetensors", "bayes.safetensors"
_FOREST_FILE = "forest.onnx"


class LassoVote(Student):
    class Settings(Options):
        selection: Literal["lasso", "chi2", "ridge"] = "lasso"
        trees: int = Field(100, ge=1)

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        self.features, matrix = telling_features(training)
        held_out = self.features.transform(list(validation.texts))
        self.columns, self.svm, self.bayes = self._search_grid(matrix, training, held_out, validation)
        present = matrix[:, self.columns].sign()
        self.forest = Forest.fit(present, training.labels, training.weights, self.options.trees, self.seed)
        self.vote = SoftVote.fit(self._members(held_out), validation.labels)
        return []

    def _search_grid(
        self, matrix: csr_array, training: Examples, held_out: csr_array, validation: Examples
    ) -> tuple[Columns, Linear, Linear]:
        """Take more features until the vote of the two quick members on the validation texts gets worse."""

        def loss(svm: Linear, bayes: Linear) -> float:
            members = [svm.logits(held_out), bayes.logits(held_out.sign())]
            return SoftVote.fit(members, validation.labels).loss(members, validation.labels)

        every_column = np.arange(matrix.shape[1])
        grid = filter(len, SELECTIONS[self.options.selection](matrix, training.labels))
        least_loss = np.inf
        for columns in chain([next(grid, every_column)], grid):
            members = _fit_svm(matrix, training, columns, self.seed), _fit_bayes(matrix, training, columns)
            if (this_loss := loss(*members)) > least_loss:
                break
            best, (svm, bayes), least_loss = columns, members, this_loss
        # The SVM shrinks its own weights, so its grid goes on to no selection. Long reviews gain from that.
        unselected = _fit_svm(matrix, training, every_column, self.seed)
        return best, unselected if loss(unselected, bayes) < least_loss else svm, bayes

    def member_logits(self, texts: Sequence[str]) -> list[Floats]:
        """Of the SVM, naive Bayes and the forest."""
        return self._members(self.features.transform(texts))

    def _members(self, matrix: csr_array) -> list[Floats]:
        present = matrix.sign()
        return [
            self.svm.logits(matrix),
            self.bayes.logits(present),
            self.forest.logits(present[:, self.columns]),
        ]

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.vote.log_probabilities(self.member_logits(texts))

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        np.save(folder / _COLUMNS_FILE, self.columns)
        self.svm.save(folder / _SVM_FILE)
        self.bayes.save(folder / _BAYES_FILE)
        self.forest.save(folder / _FOREST_FILE)
        self.vote.save(folder)

    def load(self, folder: Path) -> None:
        self.features = TfidfFeatures.load(folder)
        self.columns = np.load(folder / _COLUMNS_FILE)
        self.svm, self.bayes = Linear.load(folder / _SVM_FILE), Linear.load(folder / _BAYES_FILE)
        self.forest = Forest.load(folder / _FOREST_FILE)
        self.vote = SoftVote.load(folder)


def telling_features(training: Examples) -> tuple[TfidfFeatures, csr_array]:
    """TF-IDF of words and pairs, each scaled by how unevenly the classes use it."""
    from sklearn.preprocessing import normalize

    features, matrix = TfidfFeatures.fit(list(training.texts), characters=False)
    counts = 1 + np.eye(len(training.classes))[training.labels].T @ matrix.sign()
    unevenness = np.ptp(np.log(counts / counts.sum(axis=1, keepdims=True)), axis=0)
    scales = np.sqrt(unevenness, dtype=np.float32)
    features.idf *= scales
    matrix.data *= scales[matrix.indices]
    return features, normalize(matrix, copy=False)


def _fit_svm(matrix: csr_array, training: Examples, columns: Columns, seed: int) -> Linear:
    from sklearn.svm import LinearSVC

    svm = LinearSVC(C=0.5, dual=True, tol=0.01, random_state=seed)
    svm.fit(matrix[:, columns], training.labels, training.weights)
    return _over_all_columns(svm.coef_, svm.intercept_, columns, matrix.shape[1])


def _fit_bayes(matrix: csr_array, training: Examples, columns: Columns) -> Linear:
    """Bernoulli naive Bayes, which is linear in whether each feature is present."""
    from sklearn.naive_bayes import BernoulliNB

    bayes = BernoulliNB().fit(matrix[:, columns], training.labels, training.weights)
    absent = np.log1p(-np.exp(bayes.feature_log_prob_))
    intercepts = bayes.class_log_prior_ + absent.sum(axis=1)
    return _over_all_columns(bayes.feature_log_prob_ - absent, intercepts, columns, matrix.shape[1])


def _over_all_columns(coefficients: Floats, intercepts: Floats, columns: Columns, width: int) -> Linear:
    widened = np.zeros((len(coefficients), width))
    widened[:, columns] = coefficients
    return Linear.of(widened, intercepts)
