"""The one interface of all consensus methods."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from sentivote.sentiment import Codes, Floats, Mask
from sentivote.settings import Options
from sentivote.votes import Evidence


@dataclass(frozen=True)
class Verdict:
    """For n rows: a label or NO_LABEL, (n, 3) probabilities (NaN where there are none) and a Status value."""

    labels: Codes
    probabilities: Floats
    status: NDArray[np.object_]


class Consensus(ABC):
    """Turns votes and stars into a label. `options` is a checked `Settings` of the class."""

    Settings: ClassVar[type[Options]] = Options
    needs_gold: bool = False
    uses_gold: bool = True
    calibrated: bool = False  # its confidence estimates the chance that the label is right
    stops_exactly: bool = False  # votes are skipped only where `is_final` holds, and nothing is forecast

    def __init__(self, options: Any, seed: int = 0, max_error: float | None = None) -> None:
        self.options = options
        self.seed = seed
        self.max_error = max_error

    def fit(self, evidence: Evidence, gold: Evidence | None = None) -> Self:
        """Learn from `evidence`, a random sample of distinct reviews, and from the rows of `gold`.

        Gold rows may have been picked for being hard, so they say nothing of how common a class is.
        """
        return self

    @abstractmethod
    def predict_proba(self, evidence: Evidence) -> Floats:
        """(n, 3) probabilities. Each row stands alone, may lack any vote, and its gold is not looked at."""

    @abstractmethod
    def judge(self, evidence: Evidence, probabilities: Floats) -> Verdict:
        """Labels and statuses, given `predict_proba` or a forecast of it for rows not fully asked.

        `no_votes` is for rows on which every voter abstained. `pending` and `no_text` are the caller's.
        """

    def decide(self, evidence: Evidence) -> Verdict:
        return self.judge(evidence, self.predict_proba(evidence))

    def is_final(self, evidence: Evidence) -> Mask:
        """Rows whose label and status no failed or unasked vote could change."""
        return evidence.fully_answered

    def notes(self, evidence: Evidence) -> list[str]:
        """Sentences for the summary, once fitted. They hold no review text."""
        return []

    def state(self) -> dict[str, Any]:
        """What `fit` learned, as strict JSON, holding no review text."""
        return {}

    def restore(self, state: dict[str, Any]) -> Self:
        """The inverse of `state`."""
        return self

    def reliabilities(self) -> dict[str, float]:
        """Each voter's estimated accuracy, by name, if the method learns it."""
        return {}
