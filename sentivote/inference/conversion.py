"""Finds the fastest form of a model in which its answers on a sample hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from torch.nn import Linear

from sentivote.errors import InputError
from sentivote.files import remove
from sentivote.inference.architectures import FAMILIES, architecture_of
from sentivote.inference.checkpoint import Checkpoint
from sentivote.inference.dense import PRECISIONS, Float32, Matrix
from sentivote.inference.encoder import EncoderWriter
from sentivote.inference.graph import Graph
from sentivote.inference.onnx_engine import OnnxEngine
from sentivote.inference.task import Task, sample_texts
from sentivote.inference.tokens import Tokenizer
from sentivote.inference.torch_engine import TorchEngine
from sentivote.progress import progress_bar


def convert(
    checkpoint: Checkpoint, tokenizer: Tokenizer, task: Task, full_precision: bool, folder: Path
) -> str | None:
    """Write `<precision>.onnx` into `folder` and return the precision; None if only PyTorch can run it."""
    architecture = architecture_of(checkpoint.load("AutoConfig"))
    if architecture is None:
        return None
    texts = sample_texts()
    sample = tokenizer.encode(texts[::16] if full_precision else texts, task.hypotheses)
    precisions = ["float32"] if full_precision else list(PRECISIONS)
    with progress_bar(f"Converting {checkpoint.name}, once", None, "steps") as progress:
        original = TorchEngine(checkpoint, task)
        progress.update()
        with _watching_inputs(original.model) as peaks:
            expected = task.read(original.run(sample))
        for precision in precisions:
            progress.update()
            graph, file = Graph(), folder / f"{precision}.onnx"
            writer = EncoderWriter(original.model, architecture, PRECISIONS[precision](graph, peaks))
            if task.embedding:
                writer.write_mean_of_tokens()
            else:
                writer.write_classifier()
            graph.save(file, weights_apart=True)
            if task.holds(expected, task.read(OnnxEngine(file).run(sample))):
                return precision
            for rejected in folder.glob(f"{precision}.*"):
                remove(rejected)
    return None


def export_onnx(classifier: str | Path, file: Path) -> None:
    """Write one float32 file: padded `input_ids` and `attention_mask` in, `logits` out."""
    model = TorchEngine(Checkpoint.find(classifier), Task()).model
    architecture = architecture_of(model.config)
    if architecture is None:
        raise InputError(
            f"This {model.config.model_type} model cannot be written as ONNX. "
            f"Start from one of the usual {', '.join(FAMILIES)} models."
        )
    graph = Graph()
    EncoderWriter(model, architecture, Float32(graph, {}), padded=True).write_classifier()
    graph.save(file, weights_apart=False)


@contextmanager
def _watching_inputs(model: Any) -> Iterator[dict[Any, Matrix]]:
    """Yields, for each dense layer, the largest size that each of its inputs reaches within the block."""
    peaks: dict[Any, Matrix] = {}

    def record(layer: Any, inputs: Any) -> None:
        peaks[layer] = np.maximum(
            peaks.get(layer, 0), inputs[0].flatten(end_dim=-2).abs().amax(dim=0).numpy()
        )

    hooks = [part.register_forward_pre_hook(record) for part in model.modules() if isinstance(part, Linear)]
    yield peaks
    for hook in hooks:
        hook.remove()
