"""One training: cross-validation if asked for, then the model itself, going on from any checkpoint."""

import glob
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import pandas as pd

from sentivote import __version__
from sentivote.engine.training_set import read_training_set
from sentivote.errors import InputError
from sentivote.files import DRAFT_PREFIX, locked, remove, saved
from sentivote.metrics import Metrics, across_folds
from sentivote.reviews import Source
from sentivote.reviews.writing import check_new_folder
from sentivote.sentiment import LABELS
from sentivote.settings import Settings
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead
from sentivote.trainers import TrainedStudent, load_model, make_student, splits
from sentivote.trainers.base import Student
from sentivote.trainers.manifest import Description
from sentivote.trainers.model import metrics_on


class TrainSummary(Description):
    layout: ColumnsRead | None
    notes: list[str]
    out: str


class Training:
    """Making one checks the request, and writes nothing."""

    def __init__(self, source: Source | None, out: Path, folds: int | None, settings: Settings) -> None:
        check_new_folder(out)
        if folds is not None and folds < 2:
            raise InputError(f"--folds {folds}: give 2 or more, such as 5.")
        student = make_student(settings.student, settings.options)
        self.data = read_training_set(source, settings)
        self.out, self.folds, self.settings = out.resolve(), folds or 0, settings
        student.check_ready()

    def run(self, as_task: Callable[[Any], Any] = lambda step: step) -> TrainSummary:
        """`as_task` wraps each step: `fold` for each fold, and then `finish`."""
        if self.folds:
            splits.folds(self.data.examples, self.folds, self.settings.seed)
        with self._checkpoints() as checkpoints:
            # First, and where its reviews are kept, so that `forget` can name it whatever happens next.
            for workspace in filter(None, {Workspace(self.settings.workspace), self.data.workspace}):
                with workspace.ledger(optional=True) as ledger:
                    ledger.note_model(self.out, self.data.provenance["source"].get("snapshot"))
            results = [as_task(self.fold)(number, checkpoints) for number in range(self.folds)]
            return cast(TrainSummary, as_task(self.finish)(results, checkpoints))

    def fold(self, number: int, checkpoints: Path) -> Metrics:
        """Figures on one fold, of a model trained on the others."""
        folder = checkpoints / f"fold-{number + 1}-of-{self.folds}"
        result = folder.with_suffix(".json")
        if not result.is_file():
            rest, own = list(splits.folds(self.data.examples, self.folds, self.settings.seed))[number]
            folder.mkdir(exist_ok=True)
            model = TrainedStudent.fit(self._student(), rest, folder)
            with saved(result) as draft:
                draft.write_text(json.dumps(metrics_on(own, model.predict_proba(own.texts))))
            remove(folder)
        return cast(Metrics, json.loads(result.read_bytes()))

    def finish(self, results: list[Metrics], checkpoints: Path) -> TrainSummary:
        """Train on everything and save the model."""
        data, folds = self.data, across_folds(results) if results else None
        model = TrainedStudent.fit(self._student(), data.examples, checkpoints, data.provenance, folds)
        check_new_folder(self.out)
        model.save(self.out)
        described = cast(Description, {key: value for key, value in model.manifest.items() if key != "files"})
        del model
        # Proves that the folder opens, and does any conversion now instead of in the first `score`.
        load_model(self.out).predict_proba(data.examples.texts[:1])
        lacking = [
            f"No kept review is {label}, so the model never gives that label."
            for label in LABELS
            if label not in described["labels"]
        ]
        return TrainSummary(**described, layout=data.layout, notes=data.notes + lacking, out=str(self.out))

    def _student(self) -> Student:
        settings = self.settings
        return make_student(settings.student, settings.options, self.data.examples.classes, settings.seed)

    @contextmanager
    def _checkpoints(self) -> Iterator[Path]:
        """The folder of this training's checkpoints. It stays if the block fails, for the next try."""
        examples, student = self.data.examples, self._student()
        digest = hashlib.sha256(repr((__version__, student.name, student.options, student.seed)).encode())
        for values in (pd.util.hash_array(examples.texts), examples.targets, examples.copies, examples.hints):
            digest.update(values.tobytes())
        folder = self.out.with_name(f".sentivote-checkpoints-{self.out.name}")
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "lock", f"Another run is training {self.out}. Wait, or choose another --out."):
            ours = folder / digest.hexdigest()[:16]
            drafts = self.out.parent.glob(f"{DRAFT_PREFIX}{'?' * 8}-{glob.escape(self.out.name)}")
            for left_by_a_kill in {*folder.glob("*/"), *drafts} - {ours}:
                remove(left_by_a_kill)
            ours.mkdir(exist_ok=True)
            yield ours
        remove(folder)
