"""`rnn`, `gru` and `lstm`: a bidirectional layer over pretrained word pieces, scored without PyTorch."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
from pydantic import Field

from sentivote.inference import Checkpoint, Tokenizer
from sentivote.inference.onnx_engine import OnnxEngine
from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, OnnxParts, Student
from sentivote.trainers.examples import Examples
from sentivote.trainers.tokens import TOKENIZER_FILE, cleaned_parts, learn_tokenizer, token_ids

NO_EMBEDDINGS = "none"
_NETWORK_FILE = "network.onnx"
_TOKENS_A_BATCH = 2048


class Recurrent(Student):
    cell: ClassVar[str]

    class Settings(Options):
        embeddings: str = "nlptown/bert-base-multilingual-uncased-sentiment"
        units: int = Field(64, ge=1, le=4096)
        max_tokens: int = Field(256, ge=8)
        epochs: int = Field(4, ge=1)
        learning_rate: float | None = Field(None, gt=0, lt=1)  # by default, it goes by the batch size

    def check_ready(self) -> None:
        if self.options.embeddings != NO_EMBEDDINGS:
            Checkpoint.find(self.options.embeddings)

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        import torch

        from sentivote.trainers.embeddings import pretrained_embeddings
        from sentivote.trainers.loop import Lessons, Schedule, seeded, train_network
        from sentivote.trainers.recurrent_network import RecurrentNetwork

        options, texts = self.options, list(training.texts)
        if options.embeddings == NO_EMBEDDINGS:
            backend = learn_tokenizer(texts)
            pretrained = torch.empty(backend.get_vocab_size(), 0)
        else:
            backend, pretrained = pretrained_embeddings(options.embeddings, texts)
        self.tokenizer = Tokenizer(backend, options.max_tokens, uses_types=False)

        # Only the pieces that occur get rows to train, which makes each step far cheaper.
        ids = token_ids(self.tokenizer, [*texts, *validation.texts])
        pieces, rows = np.unique(np.concatenate(ids), return_inverse=True)
        ids = np.split(rows, np.cumsum([len(row) for row in ids[:-1]]))
        lessons = (
            Lessons.of_tokens(training, ids[: len(texts)]),
            Lessons.of_tokens(validation, ids[len(texts) :]),
        )
        with seeded(self.seed):
            network = RecurrentNetwork(
                self.cell, pretrained[pieces], options.units, len(self.classes), training.hints.shape[1]
            )
        batch_size = int(np.clip(len(training) // 100, 8, 128))
        schedule = Schedule(
            options.epochs, options.learning_rate or batch_size**0.5 / 1000, batch_size, balance=0.5
        )
        history = train_network(
            network, *lessons, schedule, self.seed, checkpoints and checkpoints / "network"
        )
        self._use(network.as_onnx(pretrained, torch.from_numpy(pieces).long()).SerializeToString())
        return history

    def _use(self, graph: bytes) -> None:
        self.graph, self.engine = graph, OnnxEngine(graph, _TOKENS_A_BATCH)

    def logits(self, texts: Sequence[str]) -> Floats:
        return np.concatenate([self.engine.run(self.tokenizer.encode(part)) for part in cleaned_parts(texts)])

    def save(self, folder: Path) -> None:
        self.tokenizer.backend.save(str(folder / TOKENIZER_FILE), pretty=False)
        (folder / _NETWORK_FILE).write_bytes(self.graph)

    def load(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.read(folder / TOKENIZER_FILE, self.options.max_tokens, uses_types=False)
        self._use((folder / _NETWORK_FILE).read_bytes())

    def onnx_parts(self) -> OnnxParts:
        import onnx

        return OnnxParts(self.tokenizer.backend, onnx.load_from_string(self.graph), self.tokenizer.limit)


class Rnn(Recurrent):
    cell = "RNN"


class Gru(Recurrent):
    cell = "GRU"


class Lstm(Recurrent):
    cell = "LSTM"
