"""How good labels are against gold, and how sure we can be of that. Rows with no gold are never scored."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from sentivote.sentiment import LABELS, Codes, Floats

Metric = Literal["accuracy", "macro_f1", "mcc"]

CALIBRATION_BINS = 10
RESAMPLES = 2000
_Z_95 = 1.959964

# A table of counts is (..., gold, label). Its fourth column holds the rows that got no label.
_CLASSES = len(LABELS)
_COLUMNS = _CLASSES + 1


class Metrics(TypedDict):
    rows: int
    unlabelled: int
    accuracy: float
    macro_f1: float
    mcc: float
    per_class: dict[str, dict[str, int | float]]  # precision, recall, f1 and support
    confusion: list[list[int]]
    ece: float | None


Spread = dict[str, float]  # mean and sd


class FoldMetrics(TypedDict):
    count: int
    accuracy: Spread
    macro_f1: Spread
    per_class: dict[str, dict[str, Spread]]
    runs: list[Metrics]


def classification_metrics(gold: Codes, labels: Codes, probabilities: Floats | None = None) -> Metrics:
    """A row with no label counts as wrong.

    `per_class` and macro-F1 cover the classes that gold has. `confusion` is 3 x 3, gold by label, and
    leaves out the `unlabelled` rows.
    """
    counts = _joint_counts(gold, labels)
    rows, support = int(counts.sum()), counts.sum(axis=1)
    precision, recall, f1 = _per_class(counts)
    return {
        "rows": rows,
        "unlabelled": int(counts[:, _CLASSES].sum()),
        "accuracy": float(_accuracy(counts)),
        "macro_f1": float(_macro_f1(counts)),
        "mcc": float(_mcc(counts)),
        "per_class": {
            LABELS[code]: {
                "precision": float(precision[code]),
                "recall": float(recall[code]),
                "f1": float(f1[code]),
                "support": int(support[code]),
            }
            for code in np.flatnonzero(support)
        },
        "confusion": counts[:, :_CLASSES].tolist(),
        "ece": None if probabilities is None else _calibration_error(gold, labels, probabilities),
    }


def across_folds(folds: Sequence[Metrics]) -> FoldMetrics:
    def spread(values: Sequence[float]) -> Spread:
        return {"mean": float(np.mean(values)), "sd": float(np.std(values, ddof=len(values) > 1))}

    classes = [fold["per_class"] for fold in folds]
    return {
        "count": len(folds),
        "accuracy": spread([fold["accuracy"] for fold in folds]),
        "macro_f1": spread([fold["macro_f1"] for fold in folds]),
        "per_class": {
            label: {
                name: spread([each[label][name] for each in classes if label in each])
                for name in ("precision", "recall", "f1")
            }
            for label in sorted(set().union(*classes))
        },
        "runs": list(folds),
    }


def calibration_bins(gold: Codes, labels: Codes, probabilities: Floats) -> list[dict[str, float]]:
    """`rows`, mean `confidence` and `accuracy` in each occupied tenth of the probability of the label."""
    confidence = probabilities[np.arange(len(labels)), np.maximum(labels, 0)]
    scored = (gold >= 0) & (labels >= 0) & np.isfinite(confidence)
    confidence, right = confidence[scored], (gold == labels)[scored]
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    members = [bins == number for number in np.unique(bins)]
    return [
        {
            "rows": int(rows.sum()),
            "confidence": float(confidence[rows].mean()),
            "accuracy": float(right[rows].mean()),
        }
        for rows in members
    ]


def share_interval(count: Any, n: Any) -> tuple[Any, Any]:
    """Wilson's 95% interval for a share of `count` in `n`, which are numbers or arrays."""
    centre = (count + _Z_95**2 / 2) / (n + _Z_95**2)
    margin = _Z_95 * np.sqrt(_ratio(count * (n - count), n) + _Z_95**2 / 4) / (n + _Z_95**2)
    return np.round(centre - margin, 12).clip(0, 1), np.round(centre + margin, 12).clip(0, 1)


def bootstrap_interval(gold: Codes, labels: Codes, metric: Metric, seed: int = 0) -> tuple[float, float]:
    """The 95% bootstrap interval of a metric. At least one row must have gold."""
    return _middle_95(_METRICS[metric](_resampled(_joint_counts(gold, labels), seed)))


def paired_bootstrap(
    gold: Codes, labels: Codes, baseline: Codes, metric: Metric = "accuracy", seed: int = 0
) -> dict[str, float]:
    """The metric of `labels` less that of `baseline` on the same rows: `difference`, 95% `low` and `high`."""

    def difference(counts: NDArray[np.int64]) -> Floats:
        return _METRICS[metric](counts.sum(axis=-1)) - _METRICS[metric](counts.sum(axis=-2))

    counts = _joint_counts(gold, labels, baseline)
    low, high = _middle_95(difference(_resampled(counts, seed)))
    return {"difference": float(difference(counts)), "low": low, "high": high}


def _joint_counts(gold: Codes, *labellings: Codes) -> NDArray[np.int64]:
    scored = gold >= 0
    shape = (_CLASSES, *[_COLUMNS] * len(labellings))
    columns = [np.where(labels < 0, _CLASSES, labels)[scored] for labels in labellings]
    cells = np.ravel_multi_index((gold[scored], *columns), shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


def _resampled(counts: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Resampling rows is a multinomial draw over the cells, so its cost does not grow with the rows."""
    rows = counts.sum()
    draws = np.random.default_rng(seed).multinomial(rows, counts.ravel() / rows, RESAMPLES)
    return draws.reshape(RESAMPLES, *counts.shape)


def _middle_95(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def _calibration_error(gold: Codes, labels: Codes, probabilities: Floats) -> float | None:
    bins = calibration_bins(gold, labels, probabilities)
    gaps = [abs(each["confidence"] - each["accuracy"]) for each in bins]
    return float(np.average(gaps, weights=[each["rows"] for each in bins])) if bins else None


def _ratio(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))


def _margins(counts: NDArray[np.int64]) -> tuple[Floats, Floats, Floats]:
    """For each class: the rows it got right, the rows gold gives it, and the rows labelled with it."""
    table = counts.astype(np.float64)
    return np.diagonal(table, axis1=-2, axis2=-1), table.sum(axis=-1), table.sum(axis=-2)[..., :_CLASSES]


def _per_class(counts: NDArray[np.int64]) -> tuple[Floats, Floats, Floats]:
    right, support, given = _margins(counts)
    return _ratio(right, given), _ratio(right, support), _ratio(2 * right, support + given)


def _accuracy(counts: NDArray[np.int64]) -> Floats:
    right, support, _ = _margins(counts)
    return _ratio(right.sum(axis=-1), support.sum(axis=-1))


def _macro_f1(counts: NDArray[np.int64]) -> Floats:
    return _ratio(_per_class(counts)[2].sum(axis=-1), counts.any(axis=-1).sum(axis=-1))


def _mcc(counts: NDArray[np.int64]) -> Floats:
    right, support, given = _margins(counts)
    rows = support.sum(axis=-1)
    covariance = right.sum(axis=-1) * rows - (support * given).sum(axis=-1)
    gold_spread = rows**2 - (support**2).sum(axis=-1)
    label_spread = rows**2 - (counts.sum(axis=-2) ** 2).sum(axis=-1)
    return _ratio(covariance, np.sqrt(gold_spread * label_spread))


_METRICS = {"accuracy": _accuracy, "macro_f1": _macro_f1, "mcc": _mcc}
