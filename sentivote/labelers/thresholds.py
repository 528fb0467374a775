"""How a polarity from -1 to 1 becomes a label."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE, Codes, Floats
from sentivote.settings import Options


class Thresholds(Options):
    """A polarity of `positive` or more is positive, one of `negative` or less negative, any other neutral."""

    positive: float = Field(0.1, ge=-1, le=1)
    negative: float = Field(-0.1, ge=-1, le=1)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.negative >= self.positive:
            raise ValueError("the negative threshold must be below the positive one")
        return self

    def labels(self, polarities: Floats) -> Codes:
        polarities = polarities.round(6)  # so that a score on a threshold stays there, however it was stored
        sides = [polarities >= self.positive, polarities <= self.negative]
        return np.select(sides, [POSITIVE, NEGATIVE], NEUTRAL).astype(np.int8)

    def relabel(self, labels: Codes, scores: Floats) -> Codes:
        """Stored votes under these thresholds; the polarity is their first score."""
        return np.where(labels >= 0, self.labels(scores[:, 0]), labels)
