"""The five plain rules that SentiFuse compares its fusion with."""

import numpy as np

from sentivote.consensus.majority import vote_counts
from sentivote.consensus.sentifuse.base import Fusion, Pool, weighted_sum
from sentivote.sentiment import Floats
from sentivote.votes import Evidence


class Average(Pool):
    """The mean of the voters' probabilities."""

    def pool(self, outputs: Floats, evidence: Evidence) -> Floats:
        return np.asarray(outputs.sum(axis=0))


class ConfidenceWeighted(Pool):
    """Each voter weighs as much as its largest probability."""

    def pool(self, outputs: Floats, evidence: Evidence) -> Floats:
        return weighted_sum(outputs, outputs.max(axis=2))


class Median(Pool):
    """Each label's median probability among those who voted."""

    def pool(self, outputs: Floats, evidence: Evidence) -> Floats:
        # The zeros of missing votes sort first, so the votes are the last `count` of each column.
        ordered, count = np.sort(outputs, axis=0), (evidence.labels >= 0).sum(axis=1).clip(1)
        rows = np.arange(len(evidence))
        return np.asarray(ordered[-1 - count // 2, rows] + ordered[-1 - (count - 1) // 2, rows])


class MaxConfidence(Pool):
    """The most confident voter decides; several that are equally confident are averaged."""

    def pool(self, outputs: Floats, evidence: Evidence) -> Floats:
        # A bare label states no confidence, so it ranks below every score, the lowest of which is a third.
        scored = np.array([np.isfinite(ballots.scores).any(axis=1) for ballots in evidence.ballots])
        confidences = outputs.max(axis=2) * np.where(scored, 1, 0.25)
        return weighted_sum(outputs, np.isclose(confidences, confidences.max(axis=0)).astype(np.float64))


class Plurality(Fusion):
    """The label with most votes. Unlike `majority`, it leaves the stars out of ties and of what is kept."""

    def fuse(self, evidence: Evidence) -> Floats:
        return vote_counts(evidence.labels).astype(np.float64)
