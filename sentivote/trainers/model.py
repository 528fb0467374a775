"""A trained, calibrated student, and the folder that holds it."""

import hashlib
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentivote import __version__
from sentivote.errors import InputError
from sentivote.files import damaged, file_checksums, saved, verify_files, write_manifest
from sentivote.keys import short_keys, text_keys
from sentivote.metrics import FoldMetrics, Metrics, classification_metrics
from sentivote.plugins import STUDENTS
from sentivote.sentiment import LABELS, Floats, Mask
from sentivote.trainers.base import Student, make_student
from sentivote.trainers.calibration import calibrated, fit_calibration
from sentivote.trainers.card import model_card
from sentivote.trainers.examples import Examples
from sentivote.trainers.manifest import FORMAT_VERSION, SEEN_FILE, Manifest, Provenance, read_model_manifest
from sentivote.trainers.splits import hold_out

CARD_FILE = "README.md"
_UNKNOWN = Provenance(
    source={"file": "unknown"}, teachers=[], simulated=[], consensus=None, rows=0, rows_left_out=0,
    labels={}, languages={},
)  # fmt: skip


@dataclass
class TrainedStudent:
    student: Student
    seen: NDArray[np.uint64]  # the first 64 bits of each training text's key, sorted
    manifest: Manifest

    @classmethod
    def fit(
        cls,
        student: Student,
        examples: Examples,
        checkpoints: Path | None = None,
        provenance: Provenance = _UNKNOWN,
        folds: FoldMetrics | None = None,
    ) -> Self:
        """Train on most of the examples; calibrate and measure on the rest."""
        started = time.perf_counter()
        training, validation = hold_out(examples, student.seed)
        history = student.fit(training, validation if len(validation) else training, checkpoints)
        logits = student.logits(list(validation.texts)) if len(validation) else validation.targets
        calibration = fit_calibration(logits, validation.labels)
        probabilities = calibrated(logits, calibration, student.classes)
        manifest = Manifest(
            **provenance,
            sentivote=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            student=student.name,
            options=student.options.model_dump(mode="json"),
            seed=student.seed,
            classes=[LABELS[code] for code in student.classes],
            calibration=calibration,
            texts=len(examples),
            history=history,
            seconds=round(time.perf_counter() - started, 2),
            validation=metrics_on(validation, probabilities) if len(validation) else None,
            folds=folds,
            files={},
        )
        return cls(student, np.sort(short_keys(text_keys(examples.texts))), manifest)

    @property
    def classes(self) -> tuple[int, ...]:
        return self.student.classes

    @property
    def digest(self) -> str:
        """Identifies a saved model's weights and calibration."""
        calibration = self.manifest["calibration"]
        identity = (sorted(self.manifest["files"].items()), calibration["scale"], *calibration["bias"])
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]

    def predict_proba(self, texts: Sequence[str] | NDArray[np.object_]) -> Floats:
        """(texts, 3) probabilities of negative, neutral and positive. A repeated text is scored once."""
        if not len(texts):
            return np.empty((0, len(LABELS)))
        text_of_row, distinct = pd.factorize(np.asarray(texts, object))
        logits = self.student.logits(list(distinct))
        return calibrated(logits, self.manifest["calibration"], self.classes)[text_of_row]

    def saw(self, keys: Iterable[str]) -> Mask:
        """Which of these text keys it was trained or calibrated on."""
        short = short_keys(keys)
        return self.seen.take(self.seen.searchsorted(short), mode="clip") == short

    def save(self, folder: Path) -> None:
        """Write the model as a new folder, whole or not at all."""
        with saved(folder) as draft:
            draft.mkdir()
            self.student.save(draft)
            np.save(draft / SEEN_FILE, self.seen)
            self.manifest["files"] = file_checksums(draft)
            for file in self.manifest["files"]:  # safetensors ignores the umask, and lets no other user read
                shutil.copymode(draft / SEEN_FILE, draft / file)
            write_manifest(draft, "model", FORMAT_VERSION, self.manifest)
            (draft / CARD_FILE).write_text(model_card(self.manifest), encoding="utf-8")


def load_model(folder: str | Path, full_precision: bool = False) -> TrainedStudent:
    """Open a model's folder, after checking each of its files against the manifest."""
    folder = Path(folder)
    manifest = read_model_manifest(folder)
    name, options = manifest["student"], manifest["options"]
    verify_files("model", folder, manifest["files"])
    if full_precision and "full_precision" in options:
        options = options | {"full_precision": True}
    classes = tuple(map(LABELS.index, manifest["classes"]))
    STUDENTS.load(name)  # a plug-in that is not installed is no damage
    try:
        student = make_student(name, {name: options}, classes, manifest["seed"])
    except InputError as error:
        raise damaged("model", folder, "its manifest has settings that its student does not take") from error
    student.load(folder)
    return TrainedStudent(student, np.load(folder / SEEN_FILE), manifest)


def metrics_on(examples: Examples, probabilities: Floats) -> Metrics:
    return classification_metrics(examples.codes, probabilities.argmax(axis=1).astype(np.int8), probabilities)
