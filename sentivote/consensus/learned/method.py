"""The default consensus method."""

from typing import Any, Self

import numpy as np

from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.statuses import all_abstained, contradicts_stars, statuses
from sentivote.sentiment import ALL_CLASSES, NO_LABEL, Floats, Status, star_labels
from sentivote.votes import Evidence

_PRIOR = np.eye(3) * 6 + 2


class Learned(Consensus):
    """Learns each voter's confusion table, and the stars', by expectation-maximisation."""

    def fit(self, evidence: Evidence, gold: Evidence | None = None) -> Self:
        votes = _one_hot(evidence)
        self.tables = np.tile(_PRIOR / _PRIOR.sum(axis=0), (votes.shape[1], 1, 1))
        for _ in range(5):
            counts = np.einsum("nvl,nc->vlc", votes, self.predict_proba(evidence)) + _PRIOR
            self.tables = counts / counts.sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, evidence: Evidence) -> Floats:
        odds = np.exp(np.einsum("nvl,vlc->nc", _one_hot(evidence), np.log(self.tables)))
        odds *= np.isin(ALL_CLASSES, evidence.classes)
        return odds / odds.sum(axis=1, keepdims=True)

    def judge(self, evidence: Evidence, probabilities: Floats) -> Verdict:
        blank = all_abstained(evidence) & np.isnan(evidence.stars)
        labels = np.where(blank, NO_LABEL, probabilities.argmax(axis=1)).astype(np.int8)
        reasons = {
            Status.RATING_CONFLICT: contradicts_stars(labels, evidence.stars),
            Status.UNSURE: probabilities.max(axis=1) < 0.55,
        }
        return Verdict(labels, np.where(blank[:, None], np.nan, probabilities), statuses(evidence, reasons))

    def state(self) -> dict[str, Any]:
        return {"tables": self.tables.tolist()}

    def restore(self, state: dict[str, Any]) -> Self:
        self.tables = np.array(state["tables"])
        return self


def _one_hot(evidence: Evidence) -> Floats:
    labels = np.column_stack([evidence.labels, star_labels(evidence.stars)])
    return (labels[:, :, None] == ALL_CLASSES).astype(float)
