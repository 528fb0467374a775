"""`student:DIR`: a trained model as a voter."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sentivote.labelers.base import Labeler
from sentivote.sentiment import ALL_CLASSES, LABELS, Mask
from sentivote.settings import Options
from sentivote.votes import Answer, Vote, Voter


class StudentVoter(Labeler):
    """`load` opens a model folder; the caller passes it in, since labelers know nothing of trainers."""

    def __init__(self, folder: str, load: Callable[[Path], Any]) -> None:
        super().__init__(folder, Options())
        self._path, self._load = Path(folder).resolve(), load
        model = load(self._path)
        self._digest = model.digest
        self.simulated = bool(model.manifest.get("simulated"))
        self.voter = Voter(
            f"student:{folder}", "student", "probability", LABELS, ALL_CLASSES, tuple(model.classes)
        )

    @property
    def fingerprint(self) -> str:
        return f"student:{self._digest}"

    def saw(self, keys: Sequence[str]) -> Mask:
        """Which of these texts it was trained on."""
        seen: Mask = self._load(self._path).saw(keys)
        return seen

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        probabilities = self._load(self._path).predict_proba(texts)
        return [Vote(int(row.argmax()), tuple(row.tolist())) for row in probabilities]
