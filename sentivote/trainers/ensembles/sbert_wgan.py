"""`sbert-wgan`: sentence embeddings, small classes filled out, and a vote of three classifiers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

from sentivote.inference import Checkpoint, embed
from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, Student
from sentivote.trainers.classifiers import BoostedTrees, Linear, xgboost
from sentivote.trainers.ensembles.balancing import Balance, Points, Vectors, balanced, over_sampling
from sentivote.trainers.ensembles.soft_vote import SoftVote
from sentivote.trainers.examples import Examples
from sentivote.trainers.tokens import save_encoder

_ENCODER_FOLDER = "encoder"
_LOGISTIC_FILE, _SVM_FILE, _TREES_FILE = "logistic.safetensors", "svm.safetensors", "trees.ubj"


class SbertWgan(Student):
    class Settings(Options):
        encoder: str = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
        balance: Balance = "wgan"
        epochs: int = Field(10, ge=1)  # of the WGAN
        full_precision: bool = False

    def check_ready(self) -> None:
        xgboost()
        if self.options.balance in ("smote", "adasyn"):
            over_sampling()
        Checkpoint.find(self.options.encoder)

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        self.encoder: str | Path = self.options.encoder
        points = Points(self.embed(list(training.texts)), training.labels, training.weights)
        points = balanced(points, self.options.balance, self.options.epochs, self.seed)
        held_out = self.embed(list(validation.texts))
        self.logistic, self.svm = _fit_linear(points)
        # Columns of an embedding say much the same, so each tree needs few of them, and coarsely.
        self.trees = BoostedTrees.fit(
            points, (held_out, validation.labels),
            max_depth=6, eta=0.15, max_bin=32, colsample_bytree=0.2, min_child_weight=3, seed=self.seed,
        )  # fmt: skip
        self.vote = SoftVote.fit(self._members(held_out), validation.labels)
        return []

    def embed(self, texts: Sequence[str]) -> Vectors:
        return embed(self.encoder, texts, self.options.full_precision)

    def member_logits(self, texts: Sequence[str]) -> list[Floats]:
        """Of logistic regression, the SVM and XGBoost."""
        return self._members(self.embed(texts))

    def _members(self, vectors: Vectors) -> list[Floats]:
        return [member.logits(vectors) for member in (self.logistic, self.svm, self.trees)]

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.vote.log_probabilities(self.member_logits(texts))

    def save(self, folder: Path) -> None:
        checkpoint = Checkpoint.find(self.encoder)
        save_encoder(checkpoint.load("AutoModel"), checkpoint.load("AutoTokenizer"), folder / _ENCODER_FOLDER)
        self.logistic.save(folder / _LOGISTIC_FILE)
        self.svm.save(folder / _SVM_FILE)
        self.trees.save(folder / _TREES_FILE)
        self.vote.save(folder)

    def load(self, folder: Path) -> None:
        self.encoder = folder.resolve() / _ENCODER_FOLDER
        self.logistic, self.svm = Linear.load(folder / _LOGISTIC_FILE), Linear.load(folder / _SVM_FILE)
        self.trees = BoostedTrees.load(folder / _TREES_FILE)
        self.vote = SoftVote.load(folder)


def _fit_linear(points: Points) -> tuple[Linear, Linear]:
    """Logistic regression and an SVM, fitted to standardised vectors and rewritten to take raw ones."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    scaler = StandardScaler()
    standardised = scaler.fit_transform(points.vectors)

    def fitted(classifier: LogisticRegression | LinearSVC) -> Linear:
        classifier.fit(standardised, points.labels, points.weights)
        coefficients = classifier.coef_ / scaler.scale_
        return Linear.of(coefficients, classifier.intercept_ - np.dot(coefficients, scaler.mean_))

    return (
        fitted(LogisticRegression(C=0.01, solver="newton-cg", tol=1e-3)),
        fitted(LinearSVC(C=0.001, dual=False, tol=0.01)),
    )
