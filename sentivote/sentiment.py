"""The three labels, the row statuses, and what stars say about them."""

from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Codes = NDArray[np.int8]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = ALL_CLASSES = (0, 1, 2)
TWO_CLASSES = (NEGATIVE, POSITIVE)
NO_LABEL = -1
PROBABILITY_COLUMNS = [f"p_{label}" for label in LABELS]

UNKNOWN_LANGUAGE = "und"


class Status(StrEnum):
    """Whether a row is fit to train on, and if not, why."""

    KEPT = "kept"
    TIE = "tie"
    RATING_CONFLICT = "rating_conflict"
    UNSURE = "unsure"
    NO_TEXT = "no_text"
    NO_VOTES = "no_votes"
    PENDING = "pending"


def label_names(codes: ArrayLike) -> pd.api.extensions.ExtensionArray:
    """Names of label codes; any negative code becomes a missing value."""
    return pd.array(LABELS, dtype="str").take(np.maximum(codes, NO_LABEL), allow_fill=True)


def label_codes(names: ArrayLike) -> Codes:
    """Codes of label names; anything else becomes NO_LABEL."""
    return pd.Index(LABELS).get_indexer(pd.Index(names)).astype(np.int8)


def star_labels(stars: Floats) -> Codes:
    """The label of 1-5 stars: 1-2 negative, 3 neutral, 4-5 positive; half stars lean outwards."""
    codes = np.select([stars <= 2.5, stars < 3.5, stars >= 3.5], ALL_CLASSES, NO_LABEL)
    return codes.astype(np.int8)


def star_polarity(stars: Floats) -> Floats:
    """1-5 stars rescaled to -1..1."""
    return (stars - 3) / 2
