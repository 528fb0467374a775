"""Finds the fastest form of a model in which its answers on a sample hold."""

from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from sentivote.errors import InputError
from sentivote.files import remove
from sentivote.inference.anatomy import FAMILIES, anatomy_of
from sentivote.inference.checkpoint import Checkpoint
from sentivote.inference.dense import PRECISIONS, Float32, Matrix
from sentivote.inference.encoder import EncoderWriter
from sentivote.inference.graph import Graph
from sentivote.inference.onnx_engine import OnnxEngine, weight_limit
from sentivote.inference.task import Task
from sentivote.inference.tokens import Tokenizer, Tokens
from sentivote.inference.torch_engine import TorchEngine


def convert(
    checkpoint: Checkpoint, tokenizer: Tokenizer, task: Task, full_precision: bool, folder: Path
) -> str | None:
    """Write `<precision>.onnx` into `folder` and return the precision; None if only PyTorch can run it."""
    anatomy = anatomy_of(checkpoint.load("AutoConfig"))
    if anatomy is None:
        return None
    original = TorchEngine(checkpoint, task)
    texts = sample_texts()
    sample = tokenizer.encode(texts[::16] if full_precision else texts, task.hypotheses)
    expected = task.read(original.run(sample))
    seen = {} if full_precision else _inputs_of_layers(original, sample[::5])
    for precision in ["float32"] if full_precision else PRECISIONS:
        graph = Graph()
        writer = EncoderWriter(original.model, anatomy, PRECISIONS[precision](graph, seen, weight_limit()))
        if task.embedding:
            writer.write_mean_of_tokens()
        else:
            writer.write_classifier()
        file = folder / f"{precision}.onnx"
        graph.save(file, weights_apart=True)
        if task.holds(expected, task.read(OnnxEngine(file).run(sample))):
            return precision
        for rejected in folder.glob(f"{precision}.*"):
            remove(rejected)
    return None


def export(checkpoint: Checkpoint, file: Path) -> None:
    """Write a classifier as one float32 file that takes padded batches."""
    model = TorchEngine(checkpoint, Task()).model
    anatomy = anatomy_of(model.config)
    if anatomy is None:
        raise InputError(
            f"This {model.config.model_type} model cannot be written as ONNX. "
            f"Start from one of the usual {', '.join(FAMILIES)} models."
        )
    graph = Graph()
    EncoderWriter(model, anatomy, Float32(graph, {}, weight_limit()), padded=True).write_classifier()
    graph.save(file, weights_apart=False)


def on_gpu(checkpoint: Checkpoint, tokenizer: Tokenizer, task: Task, full_precision: bool) -> TorchEngine:
    """The model on the GPU, in half precision if its answers hold there."""
    engine = TorchEngine(checkpoint, task, "cuda")
    if not full_precision:
        sample = tokenizer.encode(sample_texts(), task.hypotheses)
        expected = task.read(engine.run(sample))
        engine.half = True
        engine.half = task.holds(expected, task.read(engine.run(sample)))
    return engine


def sample_texts() -> list[str]:
    """Model-written reviews, some joined into mixed ones. A user's would make votes depend on the file."""
    lines = files(__package__).joinpath("sample.txt").read_text(encoding="utf-8").splitlines()
    joined = [" ".join(lines[start : start + 2]) for start in range(0, len(lines), 2)]
    return [" ".join(lines[:16]), *lines, *joined]


def _inputs_of_layers(original: TorchEngine, sample: list[Tokens]) -> dict[Any, Matrix]:
    """What each dense layer reads as the model runs on `sample`, a row a token."""
    from torch.nn import Linear

    seen = defaultdict(list)

    def record(layer: Any, inputs: Any) -> None:
        seen[layer].append(inputs[0].flatten(end_dim=-2).numpy())

    layers = [module for module in original.model.modules() if isinstance(module, Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    original.run(sample)
    for hook in hooks:
        hook.remove()
    return {layer: np.concatenate(rows) for layer, rows in seen.items()}
