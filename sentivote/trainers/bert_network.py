"""An encoder with a new classifier, as the training loop takes it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from sentivote.inference import Checkpoint, Tokenizer
from sentivote.trainers.examples import Examples
from sentivote.trainers.loop import Lessons, device, token_outputs
from sentivote.trainers.tokens import save_encoder, token_ids


class BertNetwork(nn.Module):
    def __init__(self, checkpoint: Checkpoint, labels: list[str], hints: int, max_tokens: int) -> None:
        super().__init__()
        self.tokenizer = Tokenizer.of(checkpoint, max_tokens)
        self.tokenizer_files = checkpoint.load("AutoTokenizer", model_max_length=self.tokenizer.limit)
        self.model = checkpoint.load(
            "AutoModelForSequenceClassification",
            id2label=dict(enumerate(labels)),
            label2id={label: column for column, label in enumerate(labels)},
            ignore_mismatched_sizes=True,
            dtype=torch.float32,
        )
        # The word table is most of a multilingual encoder. Frozen, it costs nothing and no language drifts.
        self.model.get_input_embeddings().requires_grad_(False)
        # Dropout takes a third of a step's time on a CPU, and a few epochs leave it little to prevent.
        for module in self.model.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
        self.pad_id = self.model.config.pad_token_id or 0
        # The hints are read off what the classifier's last layer reads, by a layer that is not saved.
        *_, last = (module for module in self.model.modules() if isinstance(module, nn.Linear))
        self._last_layer = [last]  # in a list, so that its parameters are not registered twice
        self.hints = nn.Parameter(torch.randn(last.in_features, hints) * 0.02)

    def lessons(self, examples: Examples) -> Lessons:
        return Lessons.of_tokens(examples, token_ids(self.tokenizer, list(examples.texts)), self.pad_id)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        read: list[Tensor] = []
        with self._last_layer[0].register_forward_pre_hook(lambda layer, inputs: read.extend(inputs)):
            logits = self._logits(ids, mask)
        # A decoder's classifier reads every token; it learns the labels alone.
        return torch.cat([logits, read[0] @ self.hints], dim=1) if read[0].ndim == 2 else logits

    def _logits(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.model(input_ids=ids, attention_mask=mask).logits

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        self.to(device())
        return token_outputs(self._logits, token_ids(self.tokenizer, texts), self.pad_id)

    def save(self, folder: Path) -> None:
        """As an ordinary transformers classifier, in float16, which halves the folder."""
        weights = self.model.state_dict().items()
        halved = {name: each.half() if each.is_floating_point() else each for name, each in weights}
        save_encoder(self.model, self.tokenizer_files, folder, state_dict=halved)
