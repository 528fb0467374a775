"""What gold adds: a logistic regression on top of the model's probabilities, shrunk towards no change.

It models the label given the votes and the text's vector, so gold picked for doubt does not mislead it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from sentivote.sentiment import ALL_CLASSES, NEGATIVE, NEUTRAL, POSITIVE, Floats
from sentivote.votes import Evidence

# Standard deviations of the prior on the change in log odds that each kind of feature can make.
SPREAD_OF_SHIFT, SPREAD_OF_VOTE, SPREAD_OF_TEXT = 0.4, 0.15, 2.0
_FOLDS = 5
_CHUNK_ROWS = 8_192


@dataclass(frozen=True)
class Correction:
    """`centre` is the mean of the gold rows' unit vectors, and is empty if they have none."""

    voters: list[str]
    languages: list[str]
    centre: Floats
    weights: Floats

    @classmethod
    def fitted(cls, gold: Evidence, probabilities: Floats) -> Self:
        unit = _unit_vectors(gold)
        present = unit.any(axis=1)
        blank = cls(
            [ballots.voter.name for ballots in gold.ballots],
            [] if gold.languages is None else sorted(set(gold.languages)),
            unit[present].mean(axis=0) if present.any() else np.empty(0),
            np.empty(0),
        )
        features, truth = blank._features(gold, probabilities), np.eye(len(ALL_CLASSES))[gold.gold]

        def loss(flat: Floats) -> tuple[float, Floats]:
            weights = flat.reshape(-1, len(ALL_CLASSES))
            chances = _moved(probabilities, features @ weights)
            misfit = -np.log((chances * truth).sum(axis=1) + 1e-300).sum()
            return misfit + flat @ flat / 2, (features.T @ (chances - truth)).ravel() + flat

        best = minimize(loss, np.zeros(features.shape[1] * len(ALL_CLASSES)), jac=True, method="L-BFGS-B").x
        return cls(blank.voters, blank.languages, blank.centre, best.reshape(-1, len(ALL_CLASSES)))

    def __call__(self, evidence: Evidence, probabilities: Floats) -> Floats:
        corrected = np.empty_like(probabilities)
        for start in range(0, len(evidence), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            change = self._features(evidence.take(rows), probabilities[rows]) @ self.weights
            corrected[rows] = _moved(probabilities[rows], change)
        return corrected

    def _features(self, evidence: Evidence, probabilities: Floats) -> Floats:
        """Each is scaled by its prior's spread. What a row lacks counts 0."""
        rows, logs = len(evidence), np.log(probabilities + 1e-3)
        spoken = evidence.languages
        shifts = [
            np.ones(rows),
            *(np.zeros(rows) if spoken is None else spoken == one for one in self.languages),
        ]
        labels = {ballots.voter.name: ballots.labels for ballots in evidence.ballots}
        votes = [logs[:, POSITIVE] - logs[:, NEGATIVE], logs[:, NEUTRAL] - logs.mean(axis=1)]
        votes = [odds / 2 for odds in votes] + [np.round(evidence.stars) == stars for stars in range(1, 6)]
        votes += [
            labels.get(name, np.full(rows, -1)) == label for name in self.voters for label in ALL_CLASSES
        ]
        unit, text = _unit_vectors(evidence), np.zeros((rows, len(self.centre)))
        if unit.shape == text.shape:
            text = (unit - self.centre) * unit.any(axis=1, keepdims=True)
        return np.hstack(
            [
                SPREAD_OF_SHIFT * np.array(shifts, float).T,
                SPREAD_OF_VOTE * np.array(votes).T,
                SPREAD_OF_TEXT * text,
            ]
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"centre": self.centre.tolist(), "weights": self.weights.tolist()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(
            fields["voters"], fields["languages"], np.array(fields["centre"]), np.array(fields["weights"])
        )


def cross_validated(gold: Evidence, probabilities: Floats) -> Floats:
    """The corrected probabilities of each gold row, from a fit that left it out."""
    result, folds = probabilities.copy(), np.arange(len(gold)) % _FOLDS
    for fold in np.unique(folds):
        held, rest = folds == fold, folds != fold
        correction = Correction.fitted(gold.take(rest), probabilities[rest])
        result[held] = correction(gold.take(held), probabilities[held])
    return result


def _moved(probabilities: Floats, change: Floats) -> Floats:
    odds = probabilities * softmax(change, axis=1)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _unit_vectors(evidence: Evidence) -> Floats:
    if evidence.vectors is None:
        return np.empty((len(evidence), 0))
    vectors = evidence.vectors.astype(float)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1))
