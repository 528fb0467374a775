"""`tfidf`: the baseline, a classifier over TF-IDF of words and characters."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from sentivote.errors import import_extra
from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, Student
from sentivote.trainers.examples import Examples
from sentivote.trainers.tfidf_features import TfidfFeatures

if TYPE_CHECKING:
    import onnx

_LINEAR_FILE, _TREES_FILE = "weights.safetensors", "trees.ubj"


class Tfidf(Student):
    class Settings(Options):
        classifier: Literal["logistic", "svm", "xgboost"] = "logistic"
        strength: float = Field(1.0, gt=0, allow_inf_nan=False)  # of the penalty on large weights

    @property
    def _boosted(self) -> bool:
        return bool(self.options.classifier == "xgboost")

    def check_ready(self) -> None:
        if self._boosted:
            _xgboost()

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        self.features, matrix = TfidfFeatures.fit(list(training.texts))
        if self._boosted:
            self.trees = self._grow_trees(matrix, training, validation)
        else:
            self.linear = self._fit_linear(matrix, training)
        return []

    def _fit_linear(self, matrix: csr_array, training: Examples) -> dict[str, np.ndarray]:
        from sklearn.linear_model import LogisticRegression
        from sklearn.svm import LinearSVC

        if self.options.classifier == "svm":
            classifier = LinearSVC(C=0.2 / self.options.strength, random_state=self.seed)
        else:
            classifier = LogisticRegression(C=3 / self.options.strength, solver="newton-cg")
        classifier.fit(matrix, training.labels, training.weights)
        weights, bias = classifier.coef_.T, classifier.intercept_
        if len(self.classes) == 2:
            weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
        return {"weights": np.ascontiguousarray(weights, np.float32), "bias": bias.astype(np.float32)}

    def _grow_trees(self, matrix: csr_array, training: Examples, validation: Examples) -> Any:
        xgboost = _xgboost()
        settings = {
            "objective": "multi:softprob", "num_class": len(self.classes), "max_bin": 16, "max_depth": 5,
            "colsample_bytree": 0.3, "lambda": self.options.strength, "seed": self.seed,
        }  # fmt: skip
        held_out = xgboost.DMatrix(self.features.transform(list(validation.texts)), validation.labels)
        trees = xgboost.train(
            settings,
            xgboost.DMatrix(matrix, training.labels, weight=training.weights),
            num_boost_round=200,
            evals=[(held_out, "validation")],
            early_stopping_rounds=10,
            verbose_eval=False,
        )
        return trees[: trees.best_iteration + 1]

    def logits(self, texts: Sequence[str]) -> Floats:
        matrix = self.features.transform(texts)
        if self._boosted:
            return np.asarray(self.trees.predict(_xgboost().DMatrix(matrix), output_margin=True))
        return np.asarray(matrix @ self.linear["weights"] + self.linear["bias"])

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        if self._boosted:
            self.trees.save_model(folder / _TREES_FILE)
        else:
            save_file(self.linear, folder / _LINEAR_FILE)

    def load(self, folder: Path) -> None:
        self.features = TfidfFeatures.load(folder)
        if self._boosted:
            self.trees = _xgboost().Booster(model_file=folder / _TREES_FILE)
        else:
            self.linear = load_file(folder / _LINEAR_FILE)

    def portable(self) -> tuple[Tokenizer, "onnx.ModelProto"]:
        from sentivote.trainers.graphs import tfidf_graph

        if self._boosted:
            return super().portable()
        return self.features.tokenizer, tfidf_graph(self.features, **self.linear)


def _xgboost() -> Any:
    return import_extra("xgboost", "ensembles", "The xgboost classifier")
