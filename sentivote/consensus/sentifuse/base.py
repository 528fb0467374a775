"""What the SentiFuse methods share: standardise, fuse, then classify."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from pydantic import Field

from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.sentifuse.standard import ONE_HOT, Standardiser, shares
from sentivote.consensus.statuses import statuses
from sentivote.errors import RunRefused
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, Codes, Floats, Status
from sentivote.settings import Options
from sentivote.votes import Evidence

_FOLDS = 5
_CHUNK_ROWS = 20_000  # the standardised outputs of a chunk fit the processor's cache
_ROUNDING = 1e-9


class Fusion(Consensus):
    """A subclass gives `fuse`, and `learn` if it has `parameters` to take from gold."""

    def __init__(self, options: Any, seed: int = 0, max_error: float | None = None) -> None:
        super().__init__(options, seed, max_error)
        self.needs_gold = self.needs_gold or max_error is not None
        self.standardise = Standardiser({})
        self.parameters: dict[str, Any] = {}
        self.least_confidence = 0.0

    @abstractmethod
    def fuse(self, evidence: Evidence) -> Floats:
        """(n, 3) support for each label, on any scale."""

    def learn(self, gold: Evidence) -> dict[str, Any]:
        """The `parameters` that suit these rows, as JSON. There may be no rows."""
        return {}

    def fit(self, evidence: Evidence, gold: Evidence | None = None) -> Self:
        gold = evidence.take(slice(0)) if gold is None else gold
        gold = gold.take(np.isin(gold.gold, gold.classes) & (gold.labels >= 0).any(axis=1))
        if self.needs_gold and not len(gold):
            raise RunRefused("This method needs gold labels of rows that have votes. Pass --gold FILE.")
        self.standardise = Standardiser.fitted(evidence)
        if self.max_error is not None:
            self.least_confidence = self._confidence_for(self.max_error, gold)
        self.parameters = self.learn(gold)
        return self

    def predict_proba(self, evidence: Evidence) -> Floats:
        allowed = ONE_HOT[list(evidence.classes)].sum(axis=0)
        support = np.empty((len(evidence), len(allowed)))
        for start in range(0, len(evidence), _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            support[rows] = self.fuse(evidence.take(rows)) * allowed
        support[~(support @ allowed > 0)] = allowed
        support[(evidence.labels < 0).all(axis=1)] = np.nan
        return shares(support)

    def judge(self, evidence: Evidence, probabilities: Floats) -> Verdict:
        labels = _likeliest(probabilities)
        reasons = {
            Status.TIE: labels == NO_LABEL,
            Status.UNSURE: probabilities.max(axis=1) < self.least_confidence - _ROUNDING,
        }
        return Verdict(labels, probabilities, statuses(evidence, reasons))

    def state(self) -> dict[str, Any]:
        return {
            "ranges": self.standardise.ranges,
            "parameters": self.parameters,
            "least_confidence": self.least_confidence,
        }

    def restore(self, state: dict[str, Any]) -> Self:
        self.standardise = Standardiser(state["ranges"])
        self.parameters, self.least_confidence = state["parameters"], state["least_confidence"]
        return self

    def _confidence_for(self, max_error: float, gold: Evidence) -> float:
        """The lowest confidence from which held-out gold rows err within `max_error`; above 1 if none."""
        folds = np.arange(len(gold)) % _FOLDS
        probabilities = np.empty((len(gold), len(ONE_HOT)))
        for fold in range(_FOLDS):
            self.parameters = self.learn(gold.take(folds != fold))
            probabilities[folds == fold] = self.predict_proba(gold.take(folds == fold))
        labels = _likeliest(probabilities)
        confidence = probabilities.max(axis=1).round(9)[labels != NO_LABEL]
        doubts, level = np.unique(-confidence, return_inverse=True)
        kept = np.bincount(level).cumsum()
        wrong = np.bincount(level, (labels != gold.gold)[labels != NO_LABEL]).cumsum()
        # The next row is counted as one more error, so that a lucky streak of a few rows proves nothing.
        return float(np.min(-doubts[(wrong + 1) / (kept + 1) <= max_error], initial=2))


class Pool(Fusion):
    """Pools the standardised outputs. Polarity scores have no neutral, so a near balance stands for it."""

    class Settings(Options):
        margin: float = Field(0.1, ge=0, lt=1)  # the paper's delta, to which it gives no value

    @abstractmethod
    def pool(self, outputs: Floats, evidence: Evidence) -> Floats:
        """(n, 3) support from the (voters, n, 3) standardised outputs."""

    def fuse(self, evidence: Evidence) -> Floats:
        support = self.pool(self.standardise(evidence), evidence)
        # This much support makes neutral win exactly when |pos - neg| < margin * (pos + neg).
        margin = self.options.margin
        balance = np.minimum(support[:, NEGATIVE], support[:, POSITIVE]) * (1 + margin) / (1 - margin)
        support[:, NEUTRAL] = np.maximum(support[:, NEUTRAL], balance)
        return support


def weighted_sum(outputs: Floats, weights: Floats) -> Floats:
    """(n, 3) support from (voters, n, 3) outputs and (voters, n) weights."""
    return np.asarray(np.einsum("vnc,vn->nc", outputs, weights))


def _likeliest(probabilities: Floats) -> Codes:
    leading = probabilities >= probabilities.max(axis=1, keepdims=True) - _ROUNDING
    return np.where(leading.sum(axis=1) == 1, leading.argmax(axis=1), NO_LABEL).astype(np.int8)
