"""`bert`: any encoder from the hub or a folder, fine-tuned. It scores through `sentivote.inference`."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from sentivote.inference import Checkpoint, Classifier
from sentivote.sentiment import LABELS, Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, OnnxParts, Student
from sentivote.trainers.examples import Examples

if TYPE_CHECKING:
    from sentivote.trainers.bert_network import BertNetwork

_FOLDER = "classifier"


class Bert(Student):
    class Settings(Options):
        encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        max_tokens: int = Field(256, ge=8)
        epochs: int | None = Field(None, ge=1)  # by default 3, or 2 from 5,000 texts on
        learning_rate: float | None = Field(None, gt=0, lt=1)  # by default, it goes by the encoder's width
        full_precision: bool = False

    # It answers from PyTorch when just trained, and from a converted copy once loaded.
    classifier: "BertNetwork | Classifier"

    def check_ready(self) -> None:
        Checkpoint.find(self.options.encoder)

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        from sentivote.trainers.bert_network import BertNetwork
        from sentivote.trainers.loop import Schedule, device, fine_tuning_rate, seeded, train_network

        options, labels = self.options, [LABELS[code] for code in self.classes]
        with seeded(self.seed):
            network = self.classifier = BertNetwork(
                Checkpoint.find(options.encoder), labels, training.hints.shape[1], options.max_tokens
            )
        rate = options.learning_rate or fine_tuning_rate(network.model.config.hidden_size)
        batch_size = int(np.clip(len(training) // 100, 16, 32))
        schedule = Schedule(
            options.epochs or (3 if len(training) < 5000 else 2),
            rate,
            batch_size,
            balance=0.5,
            tokens_at_once=1024 if device().type == "cpu" else 8192,
            mixed_precision=not options.full_precision,
        )
        lessons = network.lessons(training), network.lessons(validation)
        return train_network(network, *lessons, schedule, self.seed, checkpoints and checkpoints / "network")

    def logits(self, texts: Sequence[str]) -> Floats:
        return np.asarray(self.classifier.logits(texts), np.float64)

    def save(self, folder: Path) -> None:
        assert not isinstance(self.classifier, Classifier)
        self.classifier.save(folder / _FOLDER)

    def load(self, folder: Path) -> None:
        self.classifier = Classifier(folder / _FOLDER, self.options.full_precision)

    def onnx_parts(self) -> OnnxParts:
        import onnx

        from sentivote.inference.conversion import export_onnx

        assert isinstance(self.classifier, Classifier)
        tokenizer = self.classifier.load().tokenizer
        with TemporaryDirectory() as scratch:
            export_onnx(self.classifier.checkpoint.folder, Path(scratch, "classifier.onnx"))
            return OnnxParts(tokenizer.backend, onnx.load(Path(scratch, "classifier.onnx")), tokenizer.limit)
