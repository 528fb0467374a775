"""`multi-view`: three networks trained apart, then frozen and fused."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers
import torch
from numpy.typing import NDArray
from pydantic import Field
from safetensors.torch import load_file, save_file
from torch import nn

from sentivote.inference import Checkpoint, Tokenizer
from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.base import History, Student
from sentivote.trainers.ensembles.meta_learner import MetaLearner
from sentivote.trainers.ensembles.soft_vote import SoftVote
from sentivote.trainers.ensembles.views import (
    EncoderView,
    GlobalView,
    LocalView,
    SequenceView,
    View,
    ViewClassifier,
)
from sentivote.trainers.examples import Examples
from sentivote.trainers.loop import (
    Lessons,
    Schedule,
    device,
    fine_tuning_rate,
    network_outputs,
    seeded,
    token_outputs,
    train_network,
)
from sentivote.trainers.tokens import TOKENIZER_FILE, learn_tokenizer, save_encoder, token_ids

Features = NDArray[np.float32]

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ENCODER_VIEWS = {"global": GlobalView, "sequence": SequenceView}
_WEIGHTS_FILE = "weights.safetensors"
_LOCAL_SCHEDULE = Schedule(epochs=5, learning_rate=1e-3, batch_size=64, mixed_precision=True)
META_SCHEDULE = Schedule(epochs=4, learning_rate=1e-4, batch_size=128, mixed_precision=True)


class MultiView(Student):
    class Settings(Options):
        global_encoder: str = _ENCODER
        sequence_encoder: str = _ENCODER
        epochs: int = Field(3, ge=1)  # these three are for the views with an encoder
        learning_rate: float | None = Field(None, gt=0, lt=1)  # by default, it goes by the encoder's width
        batch_size: int = Field(32, ge=1)
        max_tokens: int = Field(128, ge=8, le=512)

    def check_ready(self) -> None:
        self._checkpoints()

    def _checkpoints(self) -> dict[str, Checkpoint]:
        return {name: Checkpoint.find(getattr(self.options, f"{name}_encoder")) for name in _ENCODER_VIEWS}

    def _build(self, encoders: dict[str, Checkpoint], words: tokenizers.Tokenizer) -> None:
        classes, limit = len(self.classes), self.options.max_tokens
        self.encoders = encoders
        self.tokenizers = {name: Tokenizer.of(encoder, limit) for name, encoder in encoders.items()}
        self.tokenizers["local"] = Tokenizer(words, limit, uses_types=False)
        with seeded(self.seed):
            self.views: dict[str, View] = {
                name: _ENCODER_VIEWS[name](encoder.load("AutoModel", dtype=torch.float32))
                for name, encoder in encoders.items()
            }
            self.views["local"] = LocalView(words.get_vocab_size())
            self.classifiers = {name: ViewClassifier(view, classes) for name, view in self.views.items()}
            self.meta_learner = MetaLearner([view.width for view in self.views.values()], classes)

    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        """The history is the meta-learner's."""

        def train(name: str, network: nn.Module, lessons: list[Lessons], schedule: Schedule) -> History:
            file = checkpoints and checkpoints / name
            return train_network(network, lessons[0], lessons[1], schedule, self.seed, file)

        self._build(self._checkpoints(), learn_tokenizer(list(training.texts)))
        learned = []
        for name, view in self.views.items():
            schedule = self.schedule(view)
            lessons = [
                Lessons.of_tokens(part, token_ids(self.tokenizers[name], list(part.texts)), view.pad_id)
                for part in (training, validation)
            ]
            train(name, self.classifiers[name], lessons, schedule)
            # The view is frozen from here on, so each text passes through it once, not once an epoch.
            learned.append(network_outputs(view, lessons[0], schedule).numpy())

        held_out = self._features(list(validation.texts))
        lessons = [Lessons.of_features(training, *learned), Lessons.of_features(validation, *held_out)]
        history = train("meta-learner", self.meta_learner, lessons, META_SCHEDULE)
        # On its own training texts the view that overfits most looks best, so the vote is set on the others.
        self.vote = SoftVote.fit(self._members(held_out), validation.labels)
        return history

    def schedule(self, view: View) -> Schedule:
        if not isinstance(view, EncoderView):
            return _LOCAL_SCHEDULE
        rate = self.options.learning_rate or fine_tuning_rate(view.encoder.config.hidden_size)
        return Schedule(self.options.epochs, rate, self.options.batch_size, mixed_precision=True)

    def _features(self, texts: Sequence[str]) -> list[Features]:
        self._networks.to(device()).eval()
        return [
            token_outputs(view, token_ids(self.tokenizers[name], texts), view.pad_id)
            for name, view in self.views.items()
        ]

    @torch.no_grad()
    def _members(self, features: list[Features]) -> list[Floats]:
        self._networks.to(device()).eval()
        inputs = [torch.from_numpy(rows).to(device()) for rows in features]
        logits = [one.head(rows) for one, rows in zip(self.classifiers.values(), inputs, strict=True)]
        return [values.cpu().double().numpy() for values in (*logits, self.meta_learner(*inputs))]

    def member_logits(self, texts: Sequence[str]) -> list[Floats]:
        """Of the global, sequence and local views, and of the meta-learner."""
        return self._members(self._features(texts))

    def logits(self, texts: Sequence[str]) -> Floats:
        return self.vote.log_probabilities(self.member_logits(texts))

    @property
    def _networks(self) -> nn.ModuleDict:
        return nn.ModuleDict(self.classifiers | {"meta": self.meta_learner})

    def save(self, folder: Path) -> None:
        for name, source in self.encoders.items():
            save_encoder(self.views[name].encoder, source.load("AutoTokenizer"), folder / name)
        self.tokenizers["local"].backend.save(str(folder / TOKENIZER_FILE), pretty=False)
        weights = self._networks.cpu().state_dict()
        save_file({name: x for name, x in weights.items() if ".encoder." not in name}, folder / _WEIGHTS_FILE)
        self.vote.save(folder)

    def load(self, folder: Path) -> None:
        encoders = {name: Checkpoint.find(folder / name) for name in _ENCODER_VIEWS}
        self._build(encoders, tokenizers.Tokenizer.from_file(str(folder / TOKENIZER_FILE)))
        self._networks.load_state_dict(load_file(folder / _WEIGHTS_FILE), strict=False)
        self.vote = SoftVote.load(folder)
