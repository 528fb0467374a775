"""A trained, calibrated student, and the folder that holds it."""

import hashlib
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote import __version__
from sentivote.files import damaged, published, read_manifest, write_manifest
from sentivote.keys import text_keys
from sentivote.sentiment import LABELS, Floats, Mask
from sentivote.trainers.base import Student
from sentivote.trainers.calibration import Calibration
from sentivote.trainers.examples import Examples
from sentivote.trainers.registry import make_student
from sentivote.trainers.splits import hold_out

FORMAT_VERSION = 1
SEEN_FILE = "seen.npy"
CARD_FILE = "README.md"


@dataclass
class Model:
    """The manifest's keys are listed in docs/students.md."""

    student: Student
    calibration: Calibration
    seen: NDArray[np.uint64]  # the first 64 bits of each training text's key, sorted
    manifest: dict[str, Any]

    @classmethod
    def fit(
        cls, student: Student, examples: Examples, checkpoints: Path | None = None
    ) -> tuple[Self, Examples, Floats]:
        """Train and calibrate. Also returns the examples that were held out, and their probabilities."""
        started = time.perf_counter()
        training, validation = hold_out(examples, student.seed)
        history = student.fit(training, validation if len(validation) else training, checkpoints)
        logits = student.logits(list(validation.texts)) if len(validation) else validation.targets
        calibration = Calibration.fit(logits, validation.labels)
        manifest = {
            "sentivote": __version__,
            "student": student.name,
            "options": student.options.model_dump(mode="json"),
            "seed": student.seed,
            "classes": [LABELS[code] for code in student.classes],
            "calibration": asdict(calibration),
            "history": history,
            "seconds": round(time.perf_counter() - started, 2),
        }
        model = cls(student, calibration, np.sort(_short(text_keys(examples.texts))), manifest)
        return model, validation, calibration.probabilities(logits, student.classes)

    @property
    def classes(self) -> tuple[int, ...]:
        return self.student.classes

    @property
    def digest(self) -> str:
        """Identifies a saved model's weights and calibration."""
        identity = (sorted(self.manifest["files"].items()), self.calibration.scale, *self.calibration.bias)
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]

    def predict_proba(self, texts: Sequence[str] | NDArray[np.object_]) -> Floats:
        """(texts, 3) probabilities of negative, neutral and positive. A repeated text is scored once."""
        if not len(texts):
            return np.empty((0, len(LABELS)))
        text_of_row, distinct = pd.factorize(np.asarray(texts, object))
        return self.calibration.probabilities(self.student.logits(list(distinct)), self.classes)[text_of_row]

    def saw(self, keys: Iterable[str]) -> Mask:
        """Which of these text keys it was trained or calibrated on."""
        short = _short(keys)
        return self.seen.take(self.seen.searchsorted(short), mode="clip") == short

    def save(self, folder: Path, card: str = "") -> None:
        """Write the model as a new folder, whole or not at all."""
        with published(folder) as draft:
            draft.mkdir()
            self.student.save(draft)
            np.save(draft / SEEN_FILE, self.seen)
            files = sorted(path for path in draft.rglob("*") if path.is_file())
            for path in files:  # safetensors ignores the umask, and lets no other user read its files
                shutil.copymode(draft / SEEN_FILE, path)
            self.manifest["files"] = {path.relative_to(draft).as_posix(): _checksum(path) for path in files}
            write_manifest(draft, "model", FORMAT_VERSION, self.manifest)
            (draft / CARD_FILE).write_text(card, encoding="utf-8")


def load_model(folder: str | Path, full_precision: bool = False) -> Model:
    """Open a model's folder, after checking each of its files against the manifest."""
    folder = Path(folder)
    manifest = read_manifest(folder, "model", FORMAT_VERSION)
    try:
        name, options, seed = manifest["student"], dict(manifest["options"]), manifest["seed"]
        classes = tuple(map(LABELS.index, manifest["classes"]))
        calibration = Calibration(float(manifest["calibration"]["scale"]), manifest["calibration"]["bias"])
        calibration.layer(classes)
        checksums = dict(manifest["files"])
    except (KeyError, TypeError, ValueError) as error:
        raise damaged("model", folder, "its manifest is incomplete") from error
    for file, checksum in checksums.items():
        path, inside = folder / file, not Path(file).is_absolute() and ".." not in Path(file).parts
        if not (inside and path.is_file() and _checksum(path) == checksum):
            raise damaged("model", folder, f"{file} is missing or does not match its checksum")
    if full_precision and "full_precision" in options:
        options["full_precision"] = True
    student = make_student(name, {name: options}, classes, seed)
    student.load(folder)
    return Model(student, calibration, np.load(folder / SEEN_FILE), manifest)


def _short(keys: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter((int(key[:16], 16) for key in keys), np.uint64)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
