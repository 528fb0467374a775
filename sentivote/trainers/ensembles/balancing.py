"""Give small classes the weight of the largest: by made-up vectors, or by weights alone."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentivote.errors import import_extra
from sentivote.sentiment import Floats

Balance = Literal["wgan", "none", "weights", "smote", "adasyn"]
Vectors = NDArray[np.float32]

_NEIGHBOURS = 5


class Points(NamedTuple):
    vectors: Vectors
    labels: NDArray[np.intp]
    weights: Floats


def balanced(points: Points, method: Balance, epochs: int, seed: int) -> Points:
    """`points`, followed by any that were made up. `epochs` are the WGAN's."""
    counts = np.bincount(points.labels)
    if method == "none":
        return points
    if method == "weights":
        totals = np.bincount(points.labels, points.weights)
        return points._replace(weights=points.weights * (totals.mean() / totals)[points.labels])
    parts = [points]
    # One vector says nothing about how its class varies.
    for label in np.flatnonzero((counts > 1) & (counts < counts.max())).tolist():
        missing = counts.max() - counts[label]
        if method == "wgan":
            from sentivote.trainers.ensembles.wgan import synthesise

            made = synthesise(points.vectors[points.labels == label], missing, epochs, seed)
        else:
            made = _interpolate(points, label, missing, method, seed)
        parts.append(Points(made, np.full(len(made), label), np.ones(len(made))))
    return Points(*map(np.concatenate, zip(*parts, strict=True)))


def over_sampling() -> Any:
    return import_extra("imblearn.over_sampling", "ensembles", "Balancing by SMOTE or ADASYN")


def _interpolate(points: Points, label: int, missing: int, method: Balance, seed: int) -> Vectors:
    count = int((points.labels == label).sum())
    settings = {"sampling_strategy": {label: count + missing}, "random_state": seed}
    neighbours = min(_NEIGHBOURS, count - 1)
    if method == "smote":
        sampler = over_sampling().SMOTE(k_neighbors=neighbours, **settings)
    else:
        sampler = over_sampling().ADASYN(n_neighbors=neighbours, **settings)
    try:
        vectors, _ = sampler.fit_resample(points.vectors, points.labels)
    except (RuntimeError, ValueError):
        if method == "smote":
            raise
        # ADASYN adds points only where classes mingle, and raises where that comes to none.
        return points.vectors[:0]
    return np.asarray(vectors[len(points.vectors) :])
