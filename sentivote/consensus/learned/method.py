"""The default consensus method."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.learned.keeping import evenly_split, leads_clearly, threshold_for, vote_weights
from sentivote.consensus.learned.opinions import shipped_calibrations
from sentivote.consensus.learned.panel_model import PanelModel, fluency
from sentivote.consensus.learned.teaching import Correction, cross_validated
from sentivote.consensus.statuses import contradicts_stars, statuses
from sentivote.errors import InputError, RunRefused
from sentivote.sentiment import NEGATIVE, NO_LABEL, POSITIVE, Floats, Status
from sentivote.votes import Evidence

_STATE_VERSION = 2
_MOST_ROWS = 20_000  # more would change nothing but the time taken
_FEWEST_TO_JUDGE = 20
_REVERSED_BELOW = -0.7  # the correlation of stars with texts


class Learned(Consensus):
    """Learns from the votes themselves whom to trust and what the stars mean; gold refines that.

    Gold acts in `judge` alone, so it reaches forecast rows too, and changes no forecast.
    """

    calibrated = True

    def __init__(self, options: Any, seed: int = 0, max_error: float | None = None) -> None:
        super().__init__(options, seed, max_error)
        self.calibrations = shipped_calibrations()

    def fit(self, evidence: Evidence, gold: Evidence | None = None) -> Self:
        sample = _canonical(evidence)
        self.model = PanelModel.fitted(sample, self.calibrations)
        self._refuse_reversed_stars(sample)
        gold = (
            sample.take(slice(0))
            if gold is None
            else _canonical(gold.take(np.isin(gold.gold, sample.classes)))
        )
        untaught = self.predict_proba(gold)
        self.correction = Correction.fitted(gold, untaught) if len(gold) else None

        probabilities = self._corrected(sample, self.predict_proba(sample))
        self.accuracies = {
            one.voter.name: float(probabilities[one.voted, one.labels[one.voted]].mean())
            for one in sample.ballots
            if one.voted.any()
        }
        self.weights, self.threshold = vote_weights(self.accuracies, len(sample)), None
        if self.max_error is not None:
            sound = ~contradicts_stars(probabilities.argmax(axis=1).astype(np.int8), sample.stars)
            checked = cross_validated(gold, untaught)
            missed = checked.argmax(axis=1) != gold.gold
            self.threshold = threshold_for(
                self.max_error, probabilities[sound].max(axis=1), checked.max(axis=1), missed
            )
        return self

    def _refuse_reversed_stars(self, sample: Evidence) -> None:
        rated = sample.take(~np.isnan(sample.stars))
        if len(rated) < _FEWEST_TO_JUDGE:
            return
        text = self.predict_proba(rated.without_stars())
        covariance = np.cov(rated.stars, text[:, POSITIVE] - text[:, NEGATIVE])
        if covariance[0, 1] < _REVERSED_BELOW * np.sqrt(covariance[0, 0] * covariance[1, 1]) - 1e-9:
            raise RunRefused(
                "The ratings run against the texts: praise is rated worst, and complaints best. If the "
                "lowest number is the best, give the scale from worst to best, as in --scale 5-1 or "
                "--scale 6-1. If it is not, check the labelers' classes. The votes so far are kept."
            )

    def predict_proba(self, evidence: Evidence) -> Floats:
        return self.model.probabilities(evidence)

    def _corrected(self, evidence: Evidence, probabilities: Floats) -> Floats:
        return self.correction(evidence, probabilities) if self.correction else probabilities

    def judge(self, evidence: Evidence, probabilities: Floats) -> Verdict:
        probabilities = self._corrected(evidence, probabilities)
        confidence = probabilities.max(axis=1)
        labels = np.where(np.isnan(confidence), NO_LABEL, probabilities.argmax(axis=1)).astype(np.int8)
        sure = leads_clearly(probabilities) if self.threshold is None else confidence >= self.threshold - 1e-9
        reasons = {
            Status.RATING_CONFLICT: contradicts_stars(labels, evidence.stars),
            Status.UNSURE: ~sure | evenly_split(evidence, labels, self.weights),
        }
        return Verdict(labels, probabilities, statuses(evidence, reasons))

    def notes(self, evidence: Evidence) -> list[str]:
        notes = [
            f"{one.voter.name} seems right on only {accuracy:.0%} of its votes, which is worse than chance. "
            "Check that its classes are not swapped, or leave it out."
            for one in evidence.ballots
            if (accuracy := self.accuracies.get(one.voter.name, 1)) < 1 / len(evidence.classes)
            and one.voted.sum() >= _FEWEST_TO_JUDGE
        ]
        best = np.max([fluency(one, evidence.languages) for one in evidence.ballots], axis=0)
        strange = (best > 0) & (best < 1)
        if evidence.languages is not None and strange.any():
            notes.append(
                f"{strange.sum():,} of the reviews are in languages that the panel is not known to read "
                f"({', '.join(sorted(set(evidence.languages[strange])))}), so their confidence is lower. "
                "Give gold for them, or add a labeler that reads them."
            )
        return notes

    def state(self) -> dict[str, Any]:
        return {
            "version": _STATE_VERSION,
            "model": self.model.to_json(),
            "correction": self.correction and self.correction.to_json(),
            "threshold": self.threshold,
            "accuracies": self.accuracies,
            "weights": self.weights,
        }

    def restore(self, state: dict[str, Any]) -> Self:
        if state.get("version") != _STATE_VERSION:
            raise InputError("This consensus was fitted by another release. Fit it to the votes again.")
        self.model = PanelModel.from_json(state["model"])
        self.correction = state["correction"] and Correction.from_json(state["correction"])
        self.threshold, self.accuracies, self.weights = (
            state["threshold"],
            state["accuracies"],
            state["weights"],
        )
        return self

    def reliabilities(self) -> dict[str, float]:
        return self.accuracies


def _canonical(evidence: Evidence) -> Evidence:
    """The rows with a vote, thinned evenly if they are many, in an order that only their contents decide."""
    columns: list[np.ndarray] = [evidence.stars, evidence.gold]
    columns += [column for ballots in evidence.ballots for column in (ballots.labels, *ballots.scores.T)]
    # Irrational multiples, so that only equal rows have equal sums. fmax puts a number in the place of NaN.
    order = np.zeros(len(evidence))
    for place, column in enumerate(columns):
        order += np.fmax(column, -1e3) * np.cos(place + 1.0)
    rows = order.argsort()
    rows = rows[np.logical_or.reduce([ballots.voted for ballots in evidence.ballots])[rows]]
    if len(rows) > _MOST_ROWS:
        rows = rows[np.linspace(0, len(rows) - 1, _MOST_ROWS).astype(np.intp)]
    return replace(evidence, texts=None).take(rows)
