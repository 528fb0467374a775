"""Runs a model as transformers made it: on a GPU, and on the CPU where it cannot be converted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from sentivote.errors import InputError
from sentivote.inference.batches import in_row_order, padded, token_batches
from sentivote.inference.checkpoint import Checkpoint
from sentivote.inference.task import Outputs, Task, sample_texts
from sentivote.inference.tokens import Tokenizer, Tokens

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 32_768}


class TorchEngine:
    def __init__(self, checkpoint: Checkpoint, task: Task, device: str = "cpu") -> None:
        auto_class = "AutoModel" if task.embedding else "AutoModelForSequenceClassification"
        model, report = checkpoint.load(auto_class, dtype=torch.float32, output_loading_info=True)
        # transformers fills what a file lacks with random weights.
        if missing := sorted(
            name for name in report["missing_keys"] if not (task.embedding and "pooler" in name)
        ):
            raise InputError(
                f"The model {checkpoint.name} has no trained weights for {missing[0]}. "
                "Choose one that was fine-tuned for this task."
            )
        self.model = model.to(device).eval().requires_grad_(False)
        self.task, self.device = task, device
        self.half = False

    def run(self, inputs: Sequence[Tokens]) -> Outputs:
        batches = token_batches([len(tokens.ids) for tokens in inputs], _TOKEN_BUDGET[self.device])
        return in_row_order(batches, [self._run_batch([inputs[row] for row in rows]) for rows in batches])

    def _run_batch(self, inputs: list[Tokens]) -> Outputs:
        ids, mask = padded([tokens.ids for tokens in inputs], self.model.config.pad_token_id or 0)
        types, _ = padded([tokens.types for tokens in inputs])
        arrays = {"input_ids": ids, "attention_mask": mask}
        if types.any():
            arrays["token_type_ids"] = types
        feed = {name: torch.from_numpy(values).to(self.device) for name, values in arrays.items()}
        outputs = self._forward(feed, self.half)
        overflowed = self.half and not np.isfinite(outputs).all()
        return self._forward(feed, half=False) if overflowed else outputs

    def _forward(self, feed: dict[str, Any], half: bool) -> Outputs:
        with torch.inference_mode(), torch.autocast(self.device, torch.float16, enabled=half):
            result = self.model(**feed)
        if not self.task.embedding:
            return result.logits.float().cpu().numpy()
        mask = feed["attention_mask"].unsqueeze(2)
        return ((result.last_hidden_state.float() * mask).sum(dim=1) / mask.sum(dim=1)).cpu().numpy()


def on_gpu(checkpoint: Checkpoint, tokenizer: Tokenizer, task: Task, full_precision: bool) -> TorchEngine:
    """The model on the GPU, in half precision if its answers hold there."""
    engine = TorchEngine(checkpoint, task, "cuda")
    if not full_precision:
        sample = tokenizer.encode(sample_texts(), task.hypotheses)
        expected = task.read(engine.run(sample))
        engine.half = True
        engine.half = task.holds(expected, task.read(engine.run(sample)))
    return engine
