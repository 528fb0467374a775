"""What gold adds: a logistic regression on top of the pooled probabilities, shrunk towards no change.

It models the label given the votes, so gold rows that were picked for their votes do not mislead it.
"""

import numpy as np

from sentivote.consensus.learned.readings import Readings
from sentivote.consensus.learned.stars import STAR_LEVELS
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE, Codes, Floats

# The two ways in which a feature can move the three log odds: towards positive, and towards neutral.
_DIRECTIONS = np.array([[-0.5, 0.0, 0.5], [0.0, 1.0, 0.0]])
_FREEDOMS = (0.05, 0.1, 0.2, 0.4, 0.8)  # prior standard deviations of a weight
_USUAL_READING = 0.7  # the polarity of a clearly positive review
_TINY = 1e-12
_MOST_STEPS = 50


def features(pooled: Floats, readings: Readings, stars: Floats) -> Floats:
    """(features, rows), of about one size. A missing vote's scores count 0. `pooled` is (3, rows)."""
    negative, neutral, positive = np.log(pooled + _TINY)
    leaning = _USUAL_READING * (pooled[POSITIVE] - pooled[NEGATIVE])
    neutral_odds = np.where(pooled[NEUTRAL] > 0, neutral - np.logaddexp(negative, positive), 0)
    return np.vstack(
        [
            np.ones_like(leaning),
            (positive - negative).clip(-8, 8) / 4,
            neutral_odds.clip(-6, 6) / 3,
            2 * (readings.polarity - leaning * readings.voted),
            readings.neutrality,
            readings.voted - readings.voted.mean(axis=0),
            np.round(stars) == STAR_LEVELS[:, None],
        ]
    )


def corrected(pooled: Floats, inputs: Floats, weights: Floats) -> Floats:
    """(3, rows) probabilities, given (2, features) weights."""
    change = _DIRECTIONS.T @ (weights @ inputs)
    odds = pooled * np.exp(change - change.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def fit_correction(pooled: Floats, inputs: Floats, gold: Codes) -> tuple[Floats, Floats]:
    """The weights, and the (3, rows) probabilities that each gold row would get if it were left out."""
    truth = np.eye(len(pooled))[gold].T
    misfits, weights, left_out = zip(
        *(_fit(pooled, inputs, truth, freedom) for freedom in _FREEDOMS), strict=True
    )
    # Each freedom counts by how well it explains the gold, and the small ones have the benefit of the doubt.
    shares = np.exp(min(misfits) - np.array(misfits)) / _FREEDOMS
    return np.average(weights, axis=0, weights=shares), np.average(left_out, axis=0, weights=shares)


def _fit(pooled: Floats, inputs: Floats, truth: Floats, freedom: float) -> tuple[float, Floats, Floats]:
    """Newton's method. Returns how badly this freedom explains the gold, then as `fit_correction`."""

    def loss(weights: Floats) -> float:
        of_truth = (corrected(pooled, inputs, weights) * truth).sum(axis=0)
        return float((weights**2).sum() / (2 * freedom**2) - np.log(of_truth + 1e-300).sum())

    weights = np.zeros((len(_DIRECTIONS), len(inputs)))
    for _ in range(_MOST_STEPS):
        chances = corrected(pooled, inputs, weights)
        gradient = _DIRECTIONS @ (chances - truth) @ inputs.T + weights / freedom**2
        blocks = [[(inputs * part) @ inputs.T for part in parts] for parts in _curvature(chances)]
        hessian = np.block(blocks) + np.eye(weights.size) / freedom**2
        step = np.linalg.solve(hessian, gradient.ravel()).reshape(weights.shape)
        if np.abs(step).max() < 1e-5:
            break
        while loss(weights - step) > loss(weights):
            step /= 2
        weights = weights - step
    misfit = loss(weights) + np.linalg.slogdet(hessian * freedom**2)[1] / 2
    return misfit, weights, _left_out(chances, inputs, truth, hessian)


def _curvature(chances: Floats) -> Floats:
    """(2, 2, rows): the second derivatives of each row's loss along the directions."""
    means = _DIRECTIONS @ chances
    return np.asarray((_DIRECTIONS[:, None] * _DIRECTIONS) @ chances - means[:, None] * means)


def _left_out(chances: Floats, inputs: Floats, truth: Floats, hessian: Floats) -> Floats:
    """One Newton step away from each row stands in for a refit without it."""
    count = len(_DIRECTIONS)
    inverse = np.linalg.inv(hessian).reshape(count, len(inputs), count, len(inputs))
    leverage = np.einsum("afbg,fn,gn->nab", inverse, inputs, inputs, optimize=True)
    slope = (_DIRECTIONS @ (chances - truth)).T[:, :, None]
    moved = np.linalg.solve(np.eye(count) - leverage @ _curvature(chances).T, leverage @ slope)[:, :, 0]
    return corrected(chances, moved.T, np.eye(count))
