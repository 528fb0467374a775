"""Which rows are sure enough to keep."""

import numpy as np
from scipy.special import logit

from sentivote.sentiment import NEUTRAL, POSITIVE, Codes, Floats, Mask, star_labels
from sentivote.votes import Evidence

NEVER = 2.0  # a confidence that no row has
_LEAD = 2.0  # a ratio, unlike a threshold, lets neutral through, whose doubt is split between two rivals
_LEAD_IN_VOTES, _ROWS_TO_TELL_APART = 4 / 3, 200


def leads_clearly(probabilities: Floats) -> Mask:
    """Rows whose label is at least twice as likely as the next."""
    top = probabilities.max(axis=1)
    second = 1 - top - probabilities.min(axis=1)
    return np.asarray(top >= _LEAD * second)


def vote_weights(accuracies: dict[str, float], rows: int) -> dict[str, float]:
    """Each labeler's log odds of being right. On few rows, a difference between labelers proves little."""
    own = np.array(list(accuracies.values()))
    shrunk = (rows * own + _ROWS_TO_TELL_APART * own.sum() / max(len(own), 1)) / (rows + _ROWS_TO_TELL_APART)
    return dict(zip(accuracies, logit(shrunk.clip(0.51, 0.99)).tolist(), strict=True))


def evenly_split(evidence: Evidence, labels: Codes, weights: dict[str, float]) -> Mask:
    """Rows where equally good labelers say opposite things, so that only the commoner label won."""
    support, against = np.zeros((2, len(evidence)))
    for ballots in evidence.ballots:
        weight = weights.get(ballots.voter.name, 0)
        support += weight * (ballots.labels == labels)
        against += weight * (ballots.labels == POSITIVE - labels)
    undecided = (labels != NEUTRAL) & (star_labels(evidence.stars) != labels) & evidence.fully_answered
    return np.asarray(undecided & (support < _LEAD_IN_VOTES * against))


def threshold_for(max_error: float, confidence: Floats, gold_confidence: Floats, gold_missed: Mask) -> float:
    """The lowest confidence above which the expected error is within `max_error`."""
    candidates = np.unique(confidence)

    def total(of_rows: Floats, values: Floats) -> Floats:
        """The sum of `values` over the rows that each candidate keeps."""
        passed = np.searchsorted(candidates, of_rows, side="right")
        return np.bincount(passed, values, len(candidates) + 1)[::-1].cumsum()[::-1][1:]

    error = total(confidence, 1 - confidence) / total(confidence, np.ones(len(confidence)))
    if len(gold_missed):
        # Gold may have been picked for being hard, so its error is not the file's. It does show by what
        # factor the confidences understate the error. One more miss is counted, against a lucky streak.
        missed, expected = (
            total(gold_confidence, gold_missed.astype(float)),
            total(gold_confidence, 1 - gold_confidence),
        )
        error *= (missed + 3) / (expected + 2)
    return float(candidates[error <= max_error].min(initial=NEVER))
