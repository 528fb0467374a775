"""Where nobody dissents, the votes' own label stands.

One voter, copies of one, or a handful of rows show too little for reliability to be learned. The model then
leans on how common each class is, and would overturn votes that nothing in the file contradicts.
"""

import numpy as np

from sentivote.sentiment import NO_LABEL, Floats, star_labels
from sentivote.votes import Evidence

LEAST_PROBABILITY = 0.7


def upheld(probabilities: Floats, evidence: Evidence) -> Floats:
    """Raise the label of each row on which the panel, and the stars if any, are of one mind."""
    votes = evidence.labels
    label, by_stars = votes.max(axis=1), star_labels(evidence.stars)
    agreeing = (votes == label[:, None]).sum(axis=1)
    unanimous = (
        evidence.fully_answered
        & (agreeing == (votes >= 0).sum(axis=1))
        & (agreeing >= min(2, votes.shape[1]))
        & ((by_stars == label) | (by_stars == NO_LABEL))
    )
    rows = np.flatnonzero(
        unanimous & (probabilities[np.arange(len(label)), label.clip(0)] < LEAST_PROBABILITY)
    )
    raised = probabilities.copy()
    raised[rows] *= ((1 - LEAST_PROBABILITY) / (1 - probabilities[rows, label[rows]]))[:, None]
    raised[rows, label[rows]] = LEAST_PROBABILITY
    return raised
