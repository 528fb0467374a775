"""`tfidf`: the baseline, a classifier over TF-IDF of words and characters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field
from scipy.sparse import csr_array

from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, OnnxParts, Student
from sentivote.trainers.classifiers import BoostedTrees, Linear, xgboost
from sentivote.trainers.examples import Examples
from sentivote.trainers.tfidf_features import TfidfFeatures

_FILES = {Linear: "weights.safetensors", BoostedTrees: "trees.ubj"}


class Tfidf(Student):
    class Settings(Options):
        classifier: Literal["logistic", "svm", "xgboost"] = "logistic"
        penalty: float = Field(1.0, gt=0, allow_inf_nan=False)  # on large weights, relative to the default

    classifier: Linear | BoostedTrees

    @property
    def _kind(self) -> type[Linear] | type[BoostedTrees]:
        return BoostedTrees if self.options.classifier == "xgboost" else Linear

    def check_ready(self) -> None:
        if self._kind is BoostedTrees:
            xgboost()

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        self.features, matrix = TfidfFeatures.fit(list(training.texts))
        if self._kind is BoostedTrees:
            self.classifier = BoostedTrees.fit(
                (matrix, training.labels, training.weights),
                (self.features.transform(list(validation.texts)), validation.labels),
                max_bin=16, max_depth=5, colsample_bytree=0.3, reg_lambda=self.options.penalty,
                seed=self.seed,
            )  # fmt: skip
        else:
            self.classifier = self._fit_linear(matrix, training)
        return []

    def _fit_linear(self, matrix: csr_array, training: Examples) -> Linear:
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import LinearSVC

        if self.options.classifier == "svm":
            classifier = LinearSVC(C=0.2 / self.options.penalty, random_state=self.seed)
        else:
            classifier = LogisticRegression(C=3 / self.options.penalty, solver="newton-cg")
        classifier.fit(matrix, training.labels, training.weights)
        return Linear.of(classifier.coef_, classifier.intercept_)

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.classifier.logits(self.features.transform(texts))

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        self.classifier.save(folder / _FILES[self._kind])

    def load(self, folder: Path) -> None:
        self.features = TfidfFeatures.load(folder)
        self.classifier = self._kind.load(folder / _FILES[self._kind])

    def onnx_parts(self) -> OnnxParts:
        from sentivote.trainers.tfidf_graph import tfidf_graph

        if not isinstance(self.classifier, Linear):
            return super().onnx_parts()
        return OnnxParts(self.features.tokenizer, tfidf_graph(self.features, self.classifier))
