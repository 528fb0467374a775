"""How far training has come, and one safetensors file from which it can go on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from sentivote.files import published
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
    tensors = {f"now/{name}": value for name, value in parameters.items()}
    tensors |= {f"best/{name}": value for name, value in progress.best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    counts = {name: value for name, value in vars(progress).items() if name != "best"}
    with published(path) as draft:
        stored = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
        save_file(stored, draft, metadata={"progress": json.dumps(counts)})


def restore_checkpoint(
    path: Path | None, parameters: Mapping[str, torch.Tensor], optimizer: torch.optim.Optimizer
) -> Progress:
    """Put the parameters and the optimizer back as they were. With no readable checkpoint, start afresh."""
    if path is None or not path.is_file():
        return Progress()
    try:
        with safe_open(path, "pt") as file:
            progress = Progress(**json.loads(file.metadata()["progress"]))
    except SafetensorError:
        return Progress()
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in load_file(path).items():
        part, name = key.split("/", 1)
        if part == "now":
            parameters[name].data.copy_(value)
        elif part == "best":
            progress.best[name] = value
        else:
            index, name = name.split("/")
            state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return progress
