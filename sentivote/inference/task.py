"""What a model is asked for, and when a faster form of it still gives the same answers."""

from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

VERSION = 1  # rises with any change to texts, tokens or graphs that can change an answer
Outputs = NDArray[np.float32]

_MOST_PROBABILITY_MOVED = 0.02  # on average over the sample
_MOST_LABELS_CHANGED = 0.04  # the sample is rich in close calls, so this is more than reviews will see
_LEAST_MEAN_COSINE = 0.995


@dataclass(frozen=True)
class Task:
    """The logits of a model's classes, by default.

    With `hypotheses`, the logit of its `entailment` class for each of them; or, with one hypothesis and
    no such class, the logits of all classes. With `embedding`, a unit vector.
    """

    hypotheses: tuple[str, ...] = ()
    entailment: int | None = 0
    embedding: bool = False

    def read(self, outputs: Outputs) -> Outputs:
        """One row for each text, from the model's row for each input."""
        if self.embedding:
            return outputs / np.linalg.norm(outputs, axis=1, keepdims=True)
        if self.hypotheses and self.entailment is not None:
            return outputs[:, self.entailment].reshape(-1, len(self.hypotheses))
        return outputs

    def holds(self, exact: Outputs, fast: Outputs) -> bool:
        """Whether `fast` answers may stand in for `exact` ones."""
        if self.embedding:
            return bool((exact * fast).sum(axis=1).mean() >= _LEAST_MEAN_COSINE)
        moved = np.abs(softmax(exact) - softmax(fast)).sum(axis=1).mean() / 2
        changed = (exact.argmax(axis=1) != fast.argmax(axis=1)).mean()
        return bool(moved <= _MOST_PROBABILITY_MOVED and changed <= _MOST_LABELS_CHANGED)


def sample_texts() -> list[str]:
    """Model-written reviews, some joined into mixed ones. A user's would make votes depend on the file."""
    lines = files(__package__).joinpath("sample.txt").read_text(encoding="utf-8").splitlines()
    joined = [" ".join(lines[start : start + 2]) for start in range(0, len(lines), 2)]
    return [" ".join(lines[:16]), *lines, *joined]


def softmax(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    weights = np.exp(logits.astype(np.float64) - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
