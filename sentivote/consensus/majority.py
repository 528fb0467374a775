"""The majority vote, tie-break and rating filter of Moldovan 2025 (doi:10.7717/peerj-cs.2738)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.statuses import contradicts_stars, statuses
from sentivote.errors import InputError
from sentivote.sentiment import ALL_CLASSES, NO_LABEL, Codes, Floats, Mask, Status, star_labels
from sentivote.votes import ABSTAINED, Evidence


class Majority(Consensus):
    """Every vote counts once, and the probabilities are the shares of the votes."""

    uses_gold = False
    stops_exactly = True

    def __init__(self, options: Any, seed: int = 0, max_error: float | None = None) -> None:
        if max_error is not None:
            raise InputError("The majority vote cannot aim at an error. Use --max-error with 'learned'.")
        super().__init__(options, seed)

    def predict_proba(self, evidence: Evidence) -> Floats:
        counts = vote_counts(evidence.labels)
        with np.errstate(invalid="ignore"):
            return counts / counts.sum(axis=1, keepdims=True)

    def is_final(self, evidence: Evidence) -> Mask:
        return majority_is_final(evidence)

    def judge(self, evidence: Evidence, probabilities: Floats) -> Verdict:
        forecast = _winners(np.nan_to_num(probabilities), evidence.stars)
        labels = np.where(majority_is_final(evidence), majority_labels(evidence), forecast)
        reasons = {
            Status.TIE: labels == NO_LABEL,
            Status.RATING_CONFLICT: contradicts_stars(labels, evidence.stars),
        }
        return Verdict(labels, probabilities, statuses(evidence, reasons))


def vote_counts(labels: Codes) -> NDArray[np.int32]:
    """(n, 3) votes for each label, from a (rows, voters) matrix."""
    by_voter = np.ascontiguousarray(labels.T)  # numpy adds long rows far faster than short ones
    return np.array([(by_voter == label).sum(axis=0, dtype=np.int32) for label in ALL_CLASSES]).T


def majority_labels(evidence: Evidence) -> Codes:
    """The paper's label from the votes at hand; NO_LABEL for a tie or no votes."""
    return _winners(vote_counts(evidence.labels), evidence.stars)


def majority_is_final(evidence: Evidence) -> Mask:
    """Rows whose majority label and status no failed or unasked vote could change."""
    answers = evidence.labels
    may_change = np.zeros(len(evidence), bool)
    open_rows = np.flatnonzero((answers < ABSTAINED).any(axis=1))
    answers, stars = answers[open_rows], evidence.stars[open_rows]
    counts = vote_counts(answers)
    winners = _winners(counts, stars)
    # A lead is in most danger when every missing vote goes to one rival.
    for rival in evidence.classes:
        able = [rival in ballots.voter.classes for ballots in evidence.ballots]
        worst = counts.copy()
        worst[:, rival] += (answers[:, able] < ABSTAINED).sum(axis=1)
        may_change[open_rows] |= _winners(worst, stars) != winners
    return ~may_change


def _winners(support: NDArray[Any], stars: Floats) -> Codes:
    """The best supported label; among several, the stars' label if it is one of them."""
    leading = (support == support.max(axis=1, keepdims=True)) & (support > 0)
    chosen = np.where(
        leading.sum(axis=1, keepdims=True) == 1,
        leading,
        leading & (star_labels(stars)[:, None] == ALL_CLASSES),
    )
    return np.where(chosen.any(axis=1), chosen.argmax(axis=1), NO_LABEL).astype(np.int8)
