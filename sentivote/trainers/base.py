"""The one interface of all students."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sentivote.errors import InputError
from sentivote.sentiment import Floats
from sentivote.settings import Options
from sentivote.trainers.examples import Examples

if TYPE_CHECKING:
    from sentivote.trainers.export import Portable

# One entry an epoch: epoch, training_loss, validation_loss, validation_accuracy, seconds.
History = list[dict[str, float]]


class Student(ABC):
    """Learns to map texts to classes. Making one is quick; libraries load in the methods that need them.

    `options` is a checked `Settings` of the class, and `classes` are the two or three label codes that the
    columns of `Examples.targets` and of `logits` stand for. Splitting, calibration, the manifest and
    checksums are `Model`'s work.
    """

    Settings: ClassVar[type[Options]] = Options

    def __init__(self, name: str, options: Any, classes: tuple[int, ...], seed: int) -> None:
        self.name = name
        self.options = options
        self.classes = classes
        self.seed = seed

    def check_ready(self) -> None:  # noqa: B027
        """Raise InputError if `fit` cannot work: a missing extra or encoder. Called before slow work."""

    @abstractmethod
    def fit(self, training: Examples, validation: Examples, checkpoints: Path | None) -> History:
        """Learn from `training`, which has every class; `validation` may lack one, and only guides choices.

        `checkpoints` is a folder for this fit's own files. It holds what a killed run left there.
        """

    @abstractmethod
    def logits(self, texts: Sequence[str]) -> Floats:
        """(texts, classes) log-probabilities, up to a constant a row. There is at least one text."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learned into an existing folder, with no pickle and no review."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Read what `save` wrote."""

    def portable(self) -> "Portable":
        """What `export` needs: the tokenizer, and a graph from its tokens to the logits."""
        raise InputError(
            f"This {self.name} model cannot be exported as ONNX. Score with 'sentivote score', "
            "or train a tfidf, rnn, gru, lstm or bert student."
        )
