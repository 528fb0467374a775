"""Scoring on a worker that shares no disk with us, and opens each model once."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from sentivote.sentiment import Floats
from sentivote.trainers.model import TrainedStudent, load_model

_opening = Lock()
_opened: dict[tuple[str, bool], tuple[TrainedStudent, TemporaryDirectory[str]]] = {}


class ScoringBatch:
    """`files` are the model's, by name. They are sent only to a worker that turns out to lack them.

    It is no dataclass, because Prefect and Dask would look through one's texts.
    """

    def __init__(
        self, digest: str, full_precision: bool, texts: Sequence[str], files: dict[str, bytes]
    ) -> None:
        self.digest, self.full_precision, self.texts, self.files = digest, full_precision, texts, files

    def probabilities(self) -> Floats | None:
        """None if this process lacks the model and the batch does not bring it."""
        key = (self.digest, self.full_precision)
        with _opening:
            if key not in _opened and self.files:
                folder = TemporaryDirectory(prefix="sentivote-model-")
                for name, content in self.files.items():
                    Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
                    Path(folder.name, name).write_bytes(content)
                _opened[key] = load_model(folder.name, self.full_precision), folder
        return _opened[key][0].predict_proba(self.texts) if key in _opened else None
