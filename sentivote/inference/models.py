"""Texts in, logits or embeddings out."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sentivote.inference.checkpoint import Checkpoint
from sentivote.inference.task import Outputs, Task
from sentivote.text import clean

if TYPE_CHECKING:
    from sentivote.inference.loading import Loaded

_TEXTS_AT_ONCE = 8192  # bounds the memory that tokens take


class Model:
    """A transformer and what it is asked for. It holds no weights, so it is quick to make and to pickle."""

    def __init__(self, model: str | Path | Checkpoint, task: Task, full_precision: bool = False) -> None:
        self.checkpoint = model if isinstance(model, Checkpoint) else Checkpoint.find(model)
        self.identity = self.checkpoint.identity
        self.task, self.full_precision = task, full_precision

    def load(self) -> "Loaded":
        """Download, convert and load it, each only if that is still to do."""
        from sentivote.inference.loading import load

        return load(self.checkpoint, self.identity, self.task, self.full_precision)

    def run(self, texts: Sequence[str]) -> tuple[Outputs, NDArray[np.bool_]]:
        """A row of outputs for each text, and which texts lost their middle to the model's limit."""
        if len(texts) == 0:
            outputs, cut = self.run(["a"])
            return outputs[:0], cut[:0]
        loaded = self.load()
        parts, cuts = [], []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            cleaned = [clean(text) for text in texts[start : start + _TEXTS_AT_ONCE]]
            inputs = loaded.tokenizer.encode(cleaned, self.task.hypotheses)
            # Texts that differ only in what the tokenizer ignores, such as case, are run once.
            keys = [tuple(tokens.ids) for tokens in inputs]
            distinct = dict(zip(keys, inputs, strict=True))
            row_of = {key: row for row, key in enumerate(distinct)}
            parts.append(loaded.engine.run(list(distinct.values()))[[row_of[key] for key in keys]])
            cuts += [tokens.cut for tokens in inputs]
        cut = np.asarray(np.reshape(cuts, (len(texts), -1)).any(axis=1))
        return self.task.read(np.concatenate(parts)), cut


class Classifier(Model):
    """A sequence classifier from the hub or a folder."""

    def __init__(self, model: str | Path | Checkpoint, full_precision: bool = False) -> None:
        super().__init__(model, Task(), full_precision)

    def logits(self, texts: Sequence[str]) -> Outputs:
        """(texts, classes), in the model's order of classes."""
        return self.run(texts)[0]


def embed(model: str | Path, texts: Sequence[str], full_precision: bool = False) -> Outputs:
    """For each text, the mean of its tokens' vectors, scaled to length one."""
    return Model(model, Task(embedding=True), full_precision).run(texts)[0]
