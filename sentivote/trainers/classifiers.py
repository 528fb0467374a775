"""Linear models and boosted trees, in forms that give a logit for each class and are saved without pickle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from sentivote.errors import import_extra
from sentivote.sentiment import Floats


@dataclass(frozen=True)
class Linear:
    weights: NDArray[np.float32]  # (features, classes)
    bias: NDArray[np.float32]

    @classmethod
    def of(cls, coefficients: NDArray, intercepts: NDArray) -> Self:
        """From scikit-learn's `coef_` and `intercept_`, which have one row where there are two classes."""
        weights, bias = coefficients.T, intercepts
        if len(coefficients) == 1:
            weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
        return cls(np.ascontiguousarray(weights, np.float32), bias.astype(np.float32))

    def logits(self, matrix: Any) -> Floats:
        return np.asarray(matrix @ self.weights + self.bias, np.float64)

    def save(self, file: Path) -> None:
        save_file(vars(self), file)

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(**load_file(file))


@dataclass(frozen=True)
class BoostedTrees:
    booster: Any

    @classmethod
    def fit(
        cls, training: tuple[Any, NDArray, Floats], validation: tuple[Any, NDArray], **settings: Any
    ) -> Self:
        """Add trees while they help on `validation`. Rows come as (matrix, labels, weights)."""
        matrix, labels, weights = training
        classes = int(labels.max()) + 1
        if classes == 2:  # half the trees
            settings |= {"objective": "binary:logistic"}
        else:
            settings |= {"objective": "multi:softprob", "num_class": classes}
        booster = xgboost().train(
            settings,
            xgboost().DMatrix(matrix, labels, weight=weights),
            num_boost_round=400,
            evals=[(xgboost().DMatrix(*validation), "validation")],
            early_stopping_rounds=10,
            verbose_eval=False,
        )
        return cls(booster[: booster.best_iteration + 1])

    def logits(self, matrix: Any) -> Floats:
        margins = self.booster.predict(xgboost().DMatrix(matrix), output_margin=True).astype(np.float64)
        return np.asarray(margins if margins.ndim == 2 else np.outer(margins, [-0.5, 0.5]))

    def save(self, file: Path) -> None:
        self.booster.save_model(file)

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(xgboost().Booster(model_file=file))


def xgboost() -> Any:
    return import_extra("xgboost", "ensembles", "XGBoost")
