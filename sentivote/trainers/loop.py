"""The one training loop: length buckets, soft targets, early stopping, checkpoints, mixed precision."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from sentivote.errors import SentivoteError
from sentivote.inference.batches import in_row_order, padded, token_batches
from sentivote.progress import progress_bar
from sentivote.trainers.base import History
from sentivote.trainers.checkpoints import Progress, restore_checkpoint, save_checkpoint
from sentivote.trainers.examples import Examples
from sentivote.trainers.loss import Loss

Batch = NDArray[np.intp]

SECONDS_BETWEEN_CHECKPOINTS = 20.0
_BATCHES_A_BUCKET = 32
_TOKENS_A_BATCH = 2048
_WARM_UP = 0.06
# All but cuDNN's, which compiles itself anew for each length of batch.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass(frozen=True)
class Schedule:
    """AdamW, with a learning rate that warms up and then falls to zero over `epochs`."""

    epochs: int
    learning_rate: float
    batch_size: int = 32
    weight_decay: float = 0.01
    patience: int = 2  # epochs without a better validation loss, after which training stops
    balance: float = 0.0  # from 0, where every text counts the same, to 1, where every class does
    tokens_at_once: int = 32_768  # bounds memory, and does not change the result
    mixed_precision: bool = False  # bfloat16 where the hardware has it; it pays only for large layers


@dataclass(frozen=True)
class Lessons:
    """Examples as a network takes them: `inputs` gives the network's arguments for a batch of rows."""

    examples: Examples
    lengths: NDArray[np.intp]
    inputs: Callable[[Batch], tuple[Tensor, ...]]

    @classmethod
    def of_tokens(cls, examples: Examples, ids: Sequence[Any], pad_id: int = 0) -> Self:
        """For a network that takes `ids`, padded on the right, and their `mask`."""
        lengths = np.array([len(row) for row in ids])

        def inputs(batch: Batch) -> tuple[Tensor, ...]:
            return tuple(map(torch.from_numpy, padded([ids[row] for row in batch], pad_id)))

        return cls(examples, lengths, inputs)

    @classmethod
    def of_features(cls, examples: Examples, *features: NDArray) -> Self:
        """For a network that takes one row of each of these arrays."""
        lengths = np.ones(len(examples), np.intp)
        return cls(examples, lengths, lambda batch: tuple(torch.from_numpy(rows[batch]) for rows in features))


def fine_tuning_rate(width: int) -> float:
    """The learning rate for an encoder of this width: the usual 5e-5 at 768, and more for narrower ones."""
    return 0.04 / width


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch within the block, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[] if device().type == "cpu" else [torch.cuda.current_device()]):
        torch.manual_seed(seed)
        yield


def train_network(
    network: nn.Module,
    training: Lessons,
    validation: Lessons,
    schedule: Schedule,
    seed: int,
    checkpoint: Path | None = None,
) -> History:
    """Train the parameters that require gradients, and leave `network` on the CPU with its best ones.

    The network returns logits, and after them its predictions of the hints if it makes any. `checkpoint`
    is a file: training goes on from it if it is there.
    """
    network.to(device())
    parameters = {
        name: each for name, each in network.named_parameters() if each.requires_grad and each.numel()
    }
    optimizer = torch.optim.AdamW(parameters.values(), weight_decay=schedule.weight_decay, fused=True)
    progress = restore_checkpoint(checkpoint, parameters, optimizer)
    steps_an_epoch = -(-len(training.examples) // schedule.batch_size)
    steps = steps_an_epoch * schedule.epochs
    criterion = Loss(training.examples, schedule.batch_size, schedule.balance)
    saved = time.perf_counter()
    with seeded(seed), progress_bar("Training", steps, "steps") as bar:
        bar.update(progress.step)
        while progress.step < steps and progress.epochs_since_best < schedule.patience:
            epoch, done = divmod(progress.step, steps_an_epoch)
            network.train()
            for batch in _buckets(training.lengths, schedule.batch_size, (seed, epoch))[done:]:
                started = time.perf_counter()
                # Seeding each step makes a resumed run equal to one that never stopped.
                torch.manual_seed(seed * 1_000_003 + progress.step)
                optimizer.param_groups[0]["lr"] = schedule.learning_rate * _rate(progress.step, steps)
                optimizer.zero_grad()
                loss = _backward(network, training, batch, criterion, schedule)
                nn.utils.clip_grad_norm_(parameters.values(), 1.0, foreach=True)
                optimizer.step()
                progress.add_step(loss / steps_an_epoch, time.perf_counter() - started)
                if progress.step % steps_an_epoch == 0:
                    _end_epoch(network, parameters, validation, schedule, progress)
                if checkpoint and time.perf_counter() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                    save_checkpoint(checkpoint, parameters, optimizer, progress)
                    saved = time.perf_counter()
                bar.update()
    network.load_state_dict(progress.best, strict=False)
    network.cpu().eval().zero_grad()
    return progress.history


def network_outputs(network: nn.Module, lessons: Lessons, schedule: Schedule) -> Tensor:
    """What `network` gives for each example, in order, with dropout off."""
    network.to(device()).eval()
    order = np.argsort(lessons.lengths, kind="stable")
    with torch.no_grad():
        batches = _cut(order, 2 * schedule.batch_size)
        outputs = torch.cat([_forward(network, lessons, batch, schedule).cpu() for batch in batches])
    return outputs[np.argsort(order)]


@torch.no_grad()
def token_outputs(function: Callable[[Tensor, Tensor], Tensor], ids: Sequence[Any], pad_id: int) -> NDArray:
    """What `function` gives for each text's padded ids and mask, in order. It runs on `device()`."""
    batches = token_batches([len(row) for row in ids], _TOKENS_A_BATCH)
    inputs = (padded([ids[row] for row in rows], pad_id) for rows in batches)
    outputs = [function(*(torch.from_numpy(array).to(device()) for array in arrays)) for arrays in inputs]
    return in_row_order(batches, [output.float().cpu().numpy() for output in outputs])


def _end_epoch(
    network: nn.Module, parameters: dict[str, nn.Parameter], validation: Lessons, schedule: Schedule,
    progress: Progress,
) -> None:  # fmt: skip
    logits = network_outputs(network, validation, schedule)[:, : len(validation.examples.classes)]
    loss = Loss(validation.examples, len(logits), schedule.balance)(logits, np.arange(len(logits)))[1]
    if not np.isfinite(loss):
        raise SentivoteError("Training diverged. Set a lower learning_rate and run it again.")
    accuracy = float((logits.argmax(dim=1).numpy() == validation.examples.labels).mean())
    progress.add_epoch(loss, accuracy)
    if progress.epochs_since_best == 0:
        progress.best = {name: value.detach().to("cpu", copy=True) for name, value in parameters.items()}


def _backward(
    network: nn.Module, lessons: Lessons, batch: Batch, criterion: Loss, schedule: Schedule
) -> float:
    """Add a batch's gradients, part by part where its texts are long, and return the labels' loss."""
    total = 0.0
    for part in token_batches(lessons.lengths[batch].tolist(), schedule.tokens_at_once):
        loss, of_labels = criterion(_forward(network, lessons, batch[part], schedule), batch[part])
        loss.backward()
        total += of_labels
    return total


def _forward(network: nn.Module, lessons: Lessons, batch: Batch, schedule: Schedule) -> Tensor:
    where = device()
    mixed = schedule.mixed_precision and _has_bfloat16(where)
    with sdpa_kernel(_ATTENTION_KERNELS), torch.autocast(where.type, torch.bfloat16, enabled=mixed):
        logits: Tensor = network(*(tensor.to(where) for tensor in lessons.inputs(batch)))
    return logits.float()


def _has_bfloat16(where: torch.device) -> bool:
    if where.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _rate(step: int, steps: int) -> float:
    return min((step + 1) / (_WARM_UP * steps), 1 - step / steps)


def _buckets(lengths: NDArray[np.intp], batch_size: int, seed: tuple[int, int]) -> list[Batch]:
    """Shuffled batches of texts of about one length, so that little work goes on padding."""
    random = np.random.default_rng(seed)
    batches = [
        batch
        for bucket in _cut(random.permutation(len(lengths)), batch_size * _BATCHES_A_BUCKET)
        for batch in _cut(bucket[np.argsort(lengths[bucket], kind="stable")], batch_size)
    ]
    return [batches[index] for index in random.permutation(len(batches))]


def _cut(rows: Batch, size: int) -> list[Batch]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
