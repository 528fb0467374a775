"""The one interface of all students."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from sentivote.errors import InputError
from sentivote.plugins import STUDENTS
from sentivote.sentiment import ALL_CLASSES, Floats
from sentivote.settings import Options, checked
from sentivote.trainers.examples import Examples

if TYPE_CHECKING:
    import onnx
    import tokenizers

# One entry an epoch: epoch, training_loss, validation_loss, validation_accuracy, seconds.
History = list[dict[str, float]]


class OnnxParts(NamedTuple):
    """`graph` maps padded `input_ids` and `attention_mask` to `logits`, for up to `limit` tokens a text.

    A graph with no mask is given -1 for padding.
    """

    tokenizer: "tokenizers.Tokenizer"
    graph: "onnx.ModelProto"
    limit: int | None = None


class Student(ABC):
    """Learns to map texts to classes. Making one is quick; libraries load in the methods that need them.

    `options` is a checked `Settings` of the class, and `classes` are the two or three label codes that the
    columns of `Examples.targets` and of `logits` stand for. Splitting, calibration, the manifest and
    checksums are `TrainedStudent`'s work.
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

    def onnx_parts(self) -> OnnxParts:
        """What `export` needs: the tokenizer, and a graph from its tokens to the logits."""
        raise InputError(
            f"This {self.name} model cannot be exported as ONNX. Score with 'sentivote score', "
            "or train a tfidf, rnn, gru, lstm or bert student."
        )


def make_student(
    name: str,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    classes: tuple[int, ...] = ALL_CLASSES,
    seed: int = 0,
) -> Student:
    """An untrained student, with the options that stand under its name."""
    student_class: type[Student] = STUDENTS.load(name)
    return student_class(
        name, checked(student_class.Settings, (options or {}).get(name, {}), name), classes, seed
    )
