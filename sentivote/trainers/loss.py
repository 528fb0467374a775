"""What training minimises: cross-entropy with the soft targets, and the squared error of the hints."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentivote.trainers.examples import Examples

HINT_WEIGHT = 2.0


class Loss:
    """Losses are sums over rows, scaled so that `batch_size` rows give about the mean."""

    def __init__(self, examples: Examples, batch_size: int, balance: float) -> None:
        weights = examples.weights / np.bincount(examples.labels)[examples.labels] ** balance
        weights = (weights / weights.mean() / batch_size)[:, None]
        hint_weights = weights * np.isfinite(examples.hints) * HINT_WEIGHT / max(examples.hints.shape[1], 1)
        arrays = (examples.targets * weights, np.nan_to_num(examples.hints), hint_weights)
        self._columns = [torch.tensor(values, dtype=torch.float32) for values in arrays]

    def __call__(self, outputs: Tensor, rows: NDArray[np.intp]) -> tuple[Tensor, float]:
        """The whole loss of these rows' outputs, and the labels' part of it."""
        targets, hints, hint_weights = (values[rows].to(outputs.device) for values in self._columns)
        logits, guesses = outputs.tensor_split([targets.shape[1]], dim=1)
        of_labels = -(targets * logits.log_softmax(dim=1)).sum()
        of_hints = (hint_weights * (guesses - hints) ** 2).sum() if guesses.shape[1] else 0
        return of_labels + of_hints, of_labels.item()
