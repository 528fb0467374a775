"""An encoder with a new classifier, as the training loop takes it."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from sentivote.inference import Checkpoint, Tokenizer, padded, token_batches
from sentivote.inference.batches import in_row_order
from sentivote.inference.checkpoint import quiet_transformers
from sentivote.trainers.examples import Examples
from sentivote.trainers.loop import Lessons, device
from sentivote.trainers.tokens import token_ids

_TOKENS_A_BATCH = 2048


class BertNetwork(nn.Module):
    def __init__(self, checkpoint: Checkpoint, labels: list[str], max_tokens: int) -> None:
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
        self.pad_id = self.model.config.pad_token_id or 0

    def lessons(self, examples: Examples) -> Lessons:
        return Lessons.of_tokens(examples, token_ids(self.tokenizer, list(examples.texts)), self.pad_id)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.model(input_ids=ids, attention_mask=mask).logits

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> np.ndarray:
        ids = token_ids(self.tokenizer, texts)
        batches = token_batches([len(row) for row in ids], _TOKENS_A_BATCH)
        self.to(device())
        outputs = []
        for rows in batches:
            arrays = padded([ids[row] for row in rows], self.pad_id)
            outputs.append(self(*(torch.from_numpy(array).to(device()) for array in arrays)).cpu().numpy())
        return in_row_order(batches, outputs)

    def save(self, folder: Path) -> None:
        """As an ordinary transformers classifier, in float16, which halves the folder."""
        with quiet_transformers():
            deepcopy(self.model).half().save_pretrained(folder)
            self.tokenizer_files.save_pretrained(folder)
