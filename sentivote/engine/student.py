"""`student:DIR`: a trained model as a labeler. It stands here because labelers know nothing of trainers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sentivote.labelers.base import Labeler
from sentivote.sentiment import ALL_CLASSES, LABELS, Mask
from sentivote.trainers import load_model
from sentivote.votes import Answer, Vote, Voter


class StudentVoter(Labeler):
    needs_argument = True

    def __init__(self, argument: str, options: Any) -> None:
        super().__init__(argument, options)
        self._path = Path(argument).resolve()
        model = load_model(self._path)
        self._digest = model.digest
        self.simulated = bool(model.manifest.get("simulated"))
        self.voter = Voter(
            f"student:{argument}", "student", "probability", LABELS, ALL_CLASSES, tuple(model.classes)
        )

    @property
    def fingerprint(self) -> str:
        return f"student:{self._digest}"

    def saw(self, keys: Sequence[str]) -> Mask:
        return load_model(self._path).saw(keys)

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        probabilities = load_model(self._path).predict_proba(texts)
        return [Vote(int(row.argmax()), tuple(row.tolist())) for row in probabilities]
