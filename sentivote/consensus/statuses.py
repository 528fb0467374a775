"""Why a row is not kept: the rules that all methods share."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from sentivote.sentiment import NEUTRAL, NO_LABEL, Codes, Floats, Mask, Status, star_polarity
from sentivote.votes import ABSTAINED, Evidence


def contradicts_stars(labels: Codes, stars: Floats) -> Mask:
    """The paper's filter: label and stars, both on a scale of -1 to 1, differ by more than 1."""
    return (labels != NO_LABEL) & (np.abs(labels - NEUTRAL - star_polarity(stars)) > 1)


def statuses(evidence: Evidence, reasons: Mapping[Status, Mask]) -> NDArray[np.object_]:
    """`no_votes` where all abstained, else the first of `reasons` that holds, else `kept`."""
    ordered = {Status.NO_VOTES: np.asarray((evidence.labels == ABSTAINED).all(axis=1)), **reasons}
    names = np.array([status.value for status in (*ordered, Status.KEPT)], dtype=object)
    return names[np.select(list(ordered.values()), range(len(ordered)), len(ordered))]
