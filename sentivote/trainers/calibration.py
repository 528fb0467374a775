"""Turn a student's logits into probabilities that mean what they say."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from sentivote.inference import softmax
from sentivote.sentiment import LABELS, Floats

# Priors, as precisions. They matter only with a handful of examples, where they keep the logits as they are.
_SCALE_PRIOR, _BIAS_PRIOR = 2.0, 10.0


class Calibration(TypedDict):
    """Temperature scaling with a bias for each class."""

    scale: float
    bias: list[float]


def fit_calibration(logits: Floats, labels: NDArray[np.intp]) -> Calibration:
    from scipy.optimize import minimize

    truth = np.eye(logits.shape[1])[labels]

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        log_scale, bias = parameters[0], parameters[1:]
        scaled = logits * np.exp(log_scale)
        probabilities = softmax(scaled + bias)
        loss = -np.log(probabilities[truth > 0] + 1e-300).sum()
        penalty = (_SCALE_PRIOR * log_scale**2 + _BIAS_PRIOR * bias @ bias) / 2
        errors = probabilities - truth
        scale_slope = (errors * scaled).sum() + _SCALE_PRIOR * log_scale
        return loss + penalty, np.r_[scale_slope, errors.sum(axis=0) + _BIAS_PRIOR * bias]

    best = minimize(loss_and_gradient, np.zeros(1 + logits.shape[1]), jac=True, method="L-BFGS-B").x
    return Calibration(scale=float(np.exp(best[0])), bias=best[1:].tolist())


def calibration_layer(calibration: Calibration, classes: tuple[int, ...]) -> tuple[Floats, Floats]:
    """The weights and bias that give logits of all three labels; a label outside `classes` gets -inf."""
    bias = np.full(len(LABELS), -np.inf)
    bias[list(classes)] = calibration["bias"]
    return calibration["scale"] * np.eye(len(LABELS))[list(classes)], bias


def calibrated(logits: Floats, calibration: Calibration, classes: tuple[int, ...]) -> Floats:
    weights, bias = calibration_layer(calibration, classes)
    return softmax(np.asarray(logits @ weights + bias))
