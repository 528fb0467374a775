"""What the teachers said beside the label. Learning to predict it too teaches more from the same texts."""

import numpy as np

from sentivote.sentiment import Floats
from sentivote.votes import Ballots, Evidence

_LEAST_PROBABILITY = 1e-4


def hints_of(evidence: Evidence) -> Floats:
    """(rows, hints): the stars and each labeler's scores, NaN where there are none."""
    return np.column_stack([evidence.stars, *map(_scores, evidence.ballots)])


def _scores(ballots: Ballots) -> Floats:
    if ballots.voter.scale == "probability":
        logits = np.log(np.maximum(ballots.scores, _LEAST_PROBABILITY))
        return logits - logits.mean(axis=1, keepdims=True)
    if ballots.voter.scale == "polarity":
        return ballots.scores[:, 0]
    return np.where(ballots.voted, ballots.labels, np.nan)
