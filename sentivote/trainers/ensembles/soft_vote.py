"""A weighted mean of several models' probabilities, each at a temperature of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.special import log_softmax, logsumexp

from sentivote.sentiment import Floats

_FILE = "vote.safetensors"
_PRIOR = 1.0  # a precision; it keeps the weights near equal until the examples say otherwise


@dataclass(frozen=True)
class SoftVote:
    log_temperatures: Floats
    log_weights: Floats  # up to a constant

    @classmethod
    def fit(cls, members: Sequence[Floats], labels: NDArray[np.intp]) -> Self:
        """From each member's logits of examples that none of them learned from."""
        from scipy.optimize import minimize

        def loss(parameters: Floats) -> float:
            vote = cls(*np.split(parameters, 2))
            return vote.loss(members, labels) + float(_PRIOR * parameters @ parameters / 2)

        return cls(*np.split(minimize(loss, np.zeros(2 * len(members)), method="L-BFGS-B").x, 2))

    def log_probabilities(self, members: Sequence[Floats]) -> Floats:
        tempered = log_softmax(np.stack(members) / np.exp(self.log_temperatures)[:, None, None], axis=2)
        return np.asarray(logsumexp(tempered + log_softmax(self.log_weights)[:, None, None], axis=0))

    def loss(self, members: Sequence[Floats], labels: NDArray[np.intp]) -> float:
        return -float(self.log_probabilities(members)[np.arange(len(labels)), labels].sum())

    def save(self, folder: Path) -> None:
        save_file(vars(self), folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_file(folder / _FILE))
