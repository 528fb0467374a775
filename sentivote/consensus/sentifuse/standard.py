"""SentiFuse's standardisation layer: every voter's output as probabilities of the three labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sentivote.sentiment import LABELS, Floats
from sentivote.votes import Ballots, Evidence

ONE_HOT = np.eye(len(LABELS))
_LEAST_STRENGTH = 0.01  # the least confident vote still leans towards its label


@dataclass(frozen=True)
class Standardiser:
    """`ranges` holds, for each voter with a scale of its own, the confidence of a guess and of certainty."""

    ranges: dict[str, list[float]]

    @classmethod
    def fitted(cls, evidence: Evidence) -> Self:
        ranges = {}
        for ballots in evidence.ballots:
            if ballots.voter.scale == "confidence":
                seen = ballots.scores[np.isfinite(ballots.scores[:, 0]), 0]
                if len(seen):
                    # A probability starts from chance, and a strength from the lowest value seen.
                    guess = min(seen.min(), seen.max() / len(ballots.voter.classes))
                    ranges[ballots.voter.name] = [float(guess), float(seen.max())]
        return cls(ranges)

    def __call__(self, evidence: Evidence) -> Floats:
        """(voters, rows, 3) probabilities; all three are 0 where a voter gave no vote."""
        outputs = np.zeros((len(evidence.ballots), len(evidence), len(LABELS)))
        for output, ballots in zip(outputs, evidence.ballots, strict=True):
            scored = self._from_scores(ballots)
            np.copyto(output, scored, where=ballots.voted[:, None])
            bare = ballots.voted & ~(output @ np.ones(len(LABELS)) > 0)
            output[bare] = ONE_HOT[ballots.labels[bare]]
        return outputs

    def _from_scores(self, ballots: Ballots) -> Floats:
        """NaN where a vote came without scores."""
        voter, scores = ballots.voter, ballots.scores
        if voter.scale == "probability":
            return shares(scores @ ONE_HOT[list(voter.score_classes)])
        if voter.scale == "polarity":
            return (1 + scores[:, :1].clip(-1, 1) * [-1, 0, 1]) * [0.5, 0, 0.5]
        guess, certainty = self.ranges.get(voter.name, (0, 0))
        if voter.scale == "confidence" and certainty > guess:
            strength = ((scores[:, :1] - guess) / (certainty - guess)).clip(_LEAST_STRENGTH, 1)
            chance = ONE_HOT[list(voter.classes)].mean(axis=0)
            return chance + strength * (ONE_HOT[ballots.labels.clip(0)] - chance)
        return np.array(np.nan)


def shares(support: Floats) -> Floats:
    """Each row scaled to sum to one; NaN where it holds nothing."""
    with np.errstate(invalid="ignore"):
        return support / (support @ np.ones(support.shape[-1]))[..., None]
