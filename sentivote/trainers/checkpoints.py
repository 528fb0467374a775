"""How far training has come, and one file from which it can go on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import is_zipfile

import torch

from sentivote.files import saved
from sentivote.trainers.base import History


@dataclass
class Progress:
    step: int = 0
    epoch_loss: float = 0.0
    epoch_seconds: float = 0.0
    history: History = field(default_factory=list)
    best: dict[str, torch.Tensor] = field(default_factory=dict)  # the parameters after the best epoch

    @property
    def epochs_since_best(self) -> int:
        losses = [epoch["validation_loss"] for epoch in reversed(self.history)]
        return losses.index(min(losses)) if losses else 0

    def add_step(self, loss: float, seconds: float) -> None:
        self.step += 1
        self.epoch_loss += loss
        self.epoch_seconds += seconds

    def add_epoch(self, validation_loss: float, validation_accuracy: float) -> None:
        self.history.append(
            {
                "epoch": len(self.history) + 1,
                "training_loss": self.epoch_loss,
                "validation_loss": validation_loss,
                "validation_accuracy": validation_accuracy,
                "seconds": round(self.epoch_seconds, 2),
            }
        )
        self.epoch_loss = self.epoch_seconds = 0.0


def save_checkpoint(
    path: Path, parameters: Mapping[str, torch.Tensor], optimizer: torch.optim.Optimizer, progress: Progress
) -> None:
    with saved(path) as draft, draft.open("wb") as file:
        torch.save((dict(parameters), optimizer.state_dict(), vars(progress)), file)


def restore_checkpoint(
    path: Path | None, parameters: Mapping[str, torch.Tensor], optimizer: torch.optim.Optimizer
) -> Progress:
    """Put the parameters and the optimizer back as they were. With no readable checkpoint, start afresh."""
    if path is None or not is_zipfile(path):
        return Progress()
    values, state, progress = torch.load(path, "cpu", weights_only=True)
    for name, value in values.items():
        parameters[name].data.copy_(value)
    optimizer.load_state_dict(state)
    return Progress(**progress)
