"""Train a student: cross-validation if asked for, then the model itself, going on from any checkpoint."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from sentivote import __version__
from sentivote.errors import InputError
from sentivote.files import MANIFEST, published, remove
from sentivote.jobs.training_set import TrainingSet, read_training_set
from sentivote.reports.metrics import classification_metrics
from sentivote.reviews import Source
from sentivote.reviews.writing import check_writable
from sentivote.sentiment import Floats
from sentivote.settings import Settings
from sentivote.store.ledger import now
from sentivote.store.workspace import Workspace
from sentivote.trainers import Model, load_model, make_student, splits
from sentivote.trainers.base import Student
from sentivote.trainers.card import model_card
from sentivote.trainers.examples import Examples

Metrics = dict[str, Any]


@dataclass(frozen=True)
class Training:
    """A request that has passed its checks. Within `resumable`, call each `fold` and then `finish`."""

    taught: TrainingSet
    out: Path
    folds: int
    settings: Settings

    @classmethod
    def checked(cls, source: Source | None, out: Path, folds: int | None, settings: Settings) -> Self:
        check_new_folder(out)
        if folds is not None and folds < 2:
            raise InputError(f"--folds {folds}: give 2 or more, such as 5.")
        student = make_student(settings.student, settings.options)
        training = cls(read_training_set(source, settings), out.resolve(), folds or 0, settings)
        if folds:
            splits.folds(training.taught.examples, folds, settings.seed)
        student.check_ready()
        return training

    def student(self) -> Student:
        name, settings = self.settings.student, self.settings
        return make_student(name, settings.options, self.taught.examples.classes, settings.seed)

    @contextmanager
    def resumable(self) -> Iterator[Path]:
        """The folder of this training's checkpoints. It stays if the block fails, for the next try."""
        folder = self.out.with_name(f".sentivote-checkpoints-{self.out.name}")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / "lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another run is training {self.out}. Wait, or choose another --out.") from None
        with lock:
            ours = folder / self._fingerprint()
            for other_training in set(folder.glob("*/")) - {ours}:
                remove(other_training)
            yield ours
        remove(folder)

    def fold(self, number: int, checkpoints: Path) -> Metrics:
        """Figures on one fold, of a model trained on the others."""
        folder = checkpoints / f"fold-{number + 1}-of-{self.folds}"
        result = folder.with_suffix(".json")
        if not result.is_file():
            rest, own = list(splits.folds(self.taught.examples, self.folds, self.settings.seed))[number]
            folder.mkdir(parents=True, exist_ok=True)
            model, _, _ = Model.fit(self.student(), rest, folder)
            with published(result) as draft:
                draft.write_text(json.dumps(_metrics(own, model.predict_proba(own.texts))))
            remove(folder)
        return dict(json.loads(result.read_bytes()))

    def finish(self, folds: list[Metrics], checkpoints: Path) -> dict[str, Any]:
        """Train on everything and save the model. Returns the summary."""
        checkpoints.mkdir(exist_ok=True)
        model, validation, probabilities = Model.fit(self.student(), self.taught.examples, checkpoints)
        model.manifest |= self.taught.origin | {
            "created": now(),
            "validation": _metrics(validation, probabilities) if len(validation) else None,
            "folds": _across(folds) if folds else None,
        }
        check_new_folder(self.out)
        model.save(self.out, model_card(model.manifest))
        with Workspace(self.settings.workspace).ledger() as ledger:
            ledger.note_model(self.out, model.manifest["source"].get("snapshot"))
        summary = {name: value for name, value in model.manifest.items() if name != "files"}
        del model
        # Proves that the folder opens, and does any conversion now instead of in the first `score`.
        load_model(self.out).predict_proba(self.taught.examples.texts[:1])
        return summary | self.taught.reading | {"out": str(self.out)}

    def _fingerprint(self) -> str:
        examples, student = self.taught.examples, self.student()
        digest = hashlib.sha256(repr((__version__, student.name, student.options, student.seed)).encode())
        for values in (pd.util.hash_array(examples.texts), examples.targets, examples.copies, examples.hints):
            digest.update(values.tobytes())
        return digest.hexdigest()[:16]


def check_new_folder(folder: Path) -> None:
    """Raise InputError unless `folder` can be made, or is there and empty."""
    if folder.resolve() == Path.cwd() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(
            f"{folder} already exists, and is never replaced. Choose another --out, or remove it."
        )
    check_writable(folder / MANIFEST)


def class_table(summary: dict[str, Any]) -> pd.DataFrame:
    """Each label's precision, recall and F1: over the folds with their spread, or on the validation texts."""
    if folds := summary["folds"]:
        rows = {
            label: {
                column: figure[part]
                for name, figure in figures.items()
                for column, part in ((name, "mean"), (f"{name}_sd", "sd"))
            }
            for label, figures in folds["per_class"].items()
        }
    else:
        rows = summary["validation"]["per_class"] if summary["validation"] else {}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("label").reset_index()


def _metrics(examples: Examples, probabilities: Floats) -> Metrics:
    return classification_metrics(examples.codes, probabilities.argmax(axis=1).astype(np.int8), probabilities)


def _across(folds: list[Metrics]) -> dict[str, Any]:
    def spread(figures: list[Metrics], names: tuple[str, ...]) -> dict[str, dict[str, float]]:
        table = pd.DataFrame(figures, columns=names)
        return table.agg(["mean", "std"]).set_axis(["mean", "sd"]).fillna(0).to_dict()

    labels = sorted({label for fold in folds for label in fold["per_class"]})
    per_class = {
        label: spread(
            [fold["per_class"][label] for fold in folds if label in fold["per_class"]],
            ("precision", "recall", "f1"),
        )
        for label in labels
    }
    return {
        "count": len(folds),
        **spread(folds, ("accuracy", "macro_f1")),
        "per_class": per_class,
        "runs": folds,
    }
