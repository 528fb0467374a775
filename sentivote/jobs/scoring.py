"""Score reviews with a model, a chunk at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.jobs.scoring_agreement import Comparisons
from sentivote.jobs.scoring_input import CHUNK_ROWS, files_of, review_chunks
from sentivote.jobs.training_set import vote_columns
from sentivote.progress import progress_bar
from sentivote.reviews import Reviews, Source, check_output, detect_languages, table_writer
from sentivote.sentiment import (
    LABELS,
    NO_LABEL,
    PROBABILITY_COLUMNS,
    UNKNOWN_LANGUAGE,
    Floats,
    Mask,
    Status,
    label_codes,
    label_names,
)
from sentivote.settings import Settings
from sentivote.store.ledger import Ledger
from sentivote.store.workspace import Workspace
from sentivote.trainers import Model, load_model
from sentivote.trainers.card import taught_languages

Predict = Callable[[Sequence[str]], Floats]

UNSURE_BELOW = 0.5
_MOST_NOTES = 10


@dataclass(frozen=True)
class Scoring:
    """A request that has passed its checks. `collect` is given each scored chunk."""

    folder: Path
    model: Model
    files: list[Source]
    out: Path | None
    settings: Settings
    collect: Callable[[pd.DataFrame], None] | None

    @classmethod
    def checked(
        cls,
        folder: Path,
        source: Source,
        out: Path | None,
        settings: Settings,
        collect: Callable[[pd.DataFrame], None] | None = None,
    ) -> Self:
        files = files_of(source, settings)
        if out:
            check_output(out, files)
            if (folder / out.name).exists() and out.resolve().parent == folder.resolve():
                raise InputError(f"{out} is a part of the model. Choose another --out.")
        return cls(folder, load_model(folder, settings.full_precision), files, out, settings, collect)

    def carry_out(self, predict: Predict | None = None) -> dict[str, Any]:
        """Returns the summary. `predict` stands in for the model's own `predict_proba`."""
        tally = _Tally(self.model, self.settings)
        with ExitStack() as stack:
            write = stack.enter_context(table_writer(self.out)) if self.out else None
            ledger = stack.enter_context(Workspace(self.settings.workspace).ledger())
            bar = stack.enter_context(progress_bar("Scoring", None, "rows"))
            for reviews, scores, seen in self._chunks(predict or self.model.predict_proba):
                for receive in filter(None, (write, self.collect)):
                    receive(scores)
                tally.add(reviews, scores, seen, ledger)
                bar.update(len(scores))
        return {"model": str(self.folder), "out": self.out and str(self.out), **tally.summary()}

    def _chunks(self, predict: Predict) -> Iterator[tuple[Reviews, pd.DataFrame, Mask]]:
        mark_fitted = None
        for reviews in review_chunks(self.files, self.settings):
            seen = self.model.saw(reviews.table["key"].tolist())
            if mark_fitted is None:
                # The columns are fixed by the first chunk, and a later one may hold a training text.
                mark_fitted = seen.any() or len(self.files) > 1 or len(seen) >= CHUNK_ROWS // 2
            scores = _scores(reviews.table, predict)
            if mark_fitted:
                scores["fitted"] = seen
            yield reviews, pd.concat([scores, reviews.others], axis=1), seen


def _scores(table: pd.DataFrame, predict: Predict) -> pd.DataFrame:
    has_text = (table["text"] != "").to_numpy()
    probabilities = np.full((len(table), len(LABELS)), np.nan)
    probabilities[has_text] = predict(table["text"][has_text].tolist())
    confidence = probabilities.max(axis=1)
    status = np.select([~has_text, confidence < UNSURE_BELOW], [Status.NO_TEXT, Status.UNSURE], Status.KEPT)
    return table[["id", "text", "rating"]].assign(
        label=label_names(np.where(has_text, probabilities.argmax(axis=1), NO_LABEL)),
        confidence=confidence.round(6),
        **dict(zip(PROBABILITY_COLUMNS, probabilities.round(6).T, strict=True)),
        status=pd.array(status, dtype="str"),
    )


class _Tally:
    """Counts for the summary, in memory that does not grow with the rows."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.settings = model, settings
        self.counts: dict[str, Counter[str]] = {name: Counter() for name in ("status", "labels", "languages")}
        self.comparisons = Comparisons()
        self.fitted = 0
        self.layout: dict[str, Any] = {}
        self.notes: list[str] = []

    def add(self, reviews: Reviews, scores: pd.DataFrame, seen: Mask, ledger: Ledger) -> None:
        self.layout = self.layout or asdict(reviews.layout)
        rows = self.counts["status"].total()
        where = f"Rows {rows + 1:,} to {rows + len(scores):,}: " if rows or len(scores) >= CHUNK_ROWS else ""
        self.notes = [*self.notes, *(where + note for note in reviews.notes)][:_MOST_NOTES]
        self.fitted += int(seen.sum())
        self.counts["status"].update(scores["status"].value_counts().to_dict())
        self.counts["labels"].update(scores["label"].value_counts().to_dict())
        copies = scores["text"][scores["label"].notna()].value_counts()
        languages = detect_languages(copies.index.tolist(), self.settings.language)
        self.counts["languages"].update(copies.groupby(np.array(languages)).sum().to_dict())

        held_out = ~seen & scores["label"].notna().to_numpy()
        table, others = reviews.table[held_out], reviews.others[held_out]
        votes = ledger.labels_of(table["key"].tolist())
        votes |= {name: label_codes(others[column]) for name, column in vote_columns(others).items()}
        self.comparisons.add(label_codes(scores["label"][held_out]), table["rating"].to_numpy(), votes)

    def summary(self) -> dict[str, Any]:
        taught = taught_languages(self.model.manifest)
        others = {
            language: rows
            for language, rows in self.counts["languages"].most_common()
            if taught and language not in (*taught, UNKNOWN_LANGUAGE)
        }
        return {
            "student": self.model.student.name,
            "rows": self.counts["status"].total(),
            "status": dict(self.counts["status"].most_common()),
            "labels": {label: self.counts["labels"][label] for label in LABELS},
            "fitted": self.fitted,
            "agreement": self.comparisons.summary(self.settings.scale),
            "languages": taught,
            "other_languages": others,
            "simulated": self.model.manifest.get("simulated", []),
            "layout": self.layout,
            "notes": self.notes,
        }
