"""The default consensus method."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.learned.keeping import Guesses, default_thresholds, thresholds_for
from sentivote.consensus.learned.model import Model
from sentivote.consensus.learned.priors import Priors, shipped_priors
from sentivote.consensus.learned.unanimity import upheld
from sentivote.consensus.statuses import all_abstained, contradicts_stars, statuses
from sentivote.errors import InputError
from sentivote.sentiment import LABELS, NO_LABEL, Floats, Mask, Status, star_labels
from sentivote.votes import Evidence

_STATE_VERSION = 1
_MOST_ROWS = 30_000  # more would change nothing but the time taken
_CHUNK_ROWS = 8_192  # a chunk's arrays fit the processor's cache
_ROUNDING = 1e-9


class Learned(Consensus):
    """Learns from the votes themselves whom to trust and what the stars mean; gold refines that."""

    calibrated = True

    def __init__(self, options: Any, seed: int = 0, max_error: float | None = None) -> None:
        super().__init__(options, seed, max_error)
        self.priors: Priors = shipped_priors()

    def fit(self, evidence: Evidence, gold: Evidence | None = None) -> Self:
        sample = _canonical(evidence)
        gold = (
            sample.take(slice(0))
            if gold is None
            else _canonical(gold.take(np.isin(gold.gold, evidence.classes)))
        )
        self.model, left_out = Model.fitted(sample, self.priors), np.empty((0, len(LABELS)))
        if len(gold):
            self.model, left_out = self.model.taught(gold)

        probabilities = self.predict_proba(sample)
        guesses, _ = _guesses(sample, probabilities)
        if self.max_error is None:
            self.thresholds = default_thresholds(guesses, len(sample))
        else:
            checked, rows = _guesses(gold, left_out)
            self.thresholds = thresholds_for(
                self.max_error, guesses, checked, checked.labels != gold.gold[rows]
            )
        self.accuracies = {
            one.voter.name: float(probabilities[one.voted, one.labels[one.voted]].mean())
            for one in sample.ballots
            if one.voted.any()
        }
        return self

    def predict_proba(self, evidence: Evidence) -> Floats:
        probabilities = np.empty((len(evidence), len(LABELS)))
        for start in range(0, len(evidence), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            chunk = evidence.take(rows)
            probabilities[rows] = self.model.probabilities(chunk)
            # Gold can show that a whole panel is wrong about some reviews; agreement alone cannot.
            if self.model.correction is None and len(chunk.ballots) == len(self.model.voters):
                probabilities[rows] = upheld(probabilities[rows], chunk)
        return probabilities

    def judge(self, evidence: Evidence, probabilities: Floats) -> Verdict:
        probabilities = _stars_first_where_all_abstained(evidence, probabilities)
        likeliest = probabilities.argmax(axis=1)
        confidence = probabilities[np.arange(len(likeliest)), likeliest]
        labels = np.where(np.isnan(confidence), NO_LABEL, likeliest).astype(np.int8)
        reasons = {
            Status.RATING_CONFLICT: contradicts_stars(labels, evidence.stars),
            Status.UNSURE: ~(confidence >= self.thresholds[likeliest] - _ROUNDING),
        }
        return Verdict(labels, probabilities, statuses(evidence, reasons))

    def state(self) -> dict[str, Any]:
        return {
            "version": _STATE_VERSION,
            "model": self.model.to_json(),
            "thresholds": self.thresholds.tolist(),
            "accuracies": self.accuracies,
        }

    def restore(self, state: dict[str, Any]) -> Self:
        if state.get("version") != _STATE_VERSION:
            raise InputError(
                "This consensus was fitted by another release. Upgrade sentivote, or label again."
            )
        self.model = Model.from_json(state["model"])
        self.thresholds, self.accuracies = np.array(state["thresholds"]), state["accuracies"]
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


def _guesses(evidence: Evidence, probabilities: Floats) -> tuple[Guesses, Mask]:
    """Those of the rows that are in no conflict with their stars, and which rows these are."""
    labels = probabilities.argmax(axis=1).astype(np.int8)
    rows = ~contradicts_stars(labels, evidence.stars)
    return Guesses(labels[rows], probabilities.max(axis=1)[rows]), rows


def _stars_first_where_all_abstained(evidence: Evidence, probabilities: Floats) -> Floats:
    """Such a row gets the stars' label, by the least change that makes it the likeliest."""
    by_stars = np.where(all_abstained(evidence), star_labels(evidence.stars), NO_LABEL)
    rows = np.flatnonzero(np.isin(by_stars, evidence.classes))
    raised = probabilities.copy()
    raised[rows, by_stars[rows]] = probabilities[rows].max(axis=1) * 1.001
    raised[rows] /= raised[rows].sum(axis=1, keepdims=True)
    return raised
