"""What a student learns from: the kept rows of a snapshot or a labelled file, and where they came from."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.engine.inputs import columns_read
from sentivote.errors import InputError
from sentivote.files import MANIFEST
from sentivote.reports.error_rate import estimated_error
from sentivote.reports.readiness import too_few, too_wrong
from sentivote.reviews import Source, detect_languages, names, read_labelled
from sentivote.reviews.cells import as_text, decimals
from sentivote.reviews.labels_file import settings_for, vote_columns
from sentivote.sentiment import LABELS, NO_LABEL, PROBABILITY_COLUMNS, Floats, Status, label_codes
from sentivote.settings import Settings
from sentivote.store.simulated import simulated_among
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead
from sentivote.trainers.examples import Examples
from sentivote.trainers.hints import hints_of
from sentivote.trainers.manifest import Provenance, source_name


@dataclass(frozen=True)
class TrainingSet:
    """`layout` and `notes` tell the user how a file was read."""

    kept: pd.DataFrame
    hints: Floats
    provenance: Provenance
    layout: ColumnsRead | None
    notes: list[str]
    workspace: Workspace | None = None  # a snapshot's own

    @cached_property
    def examples(self) -> Examples:
        kept = self.kept
        probabilities = kept[PROBABILITY_COLUMNS].to_numpy(float)
        examples = Examples.of(kept["text"], kept["label"].to_numpy(), probabilities, self.hints[kept.index])
        if len(set(examples.labels)) < len(examples.classes):
            raise InputError(
                f"In {source_name(self.provenance)}, every review of one label also stands with another "
                "label. Add more reviews of each."
            )
        return examples


def read_training_set(source: Source | None, settings: Settings) -> TrainingSet:
    """`source` is a snapshot's number or folder, a labelled file or DataFrame, or None for the latest."""
    if isinstance(source, pd.DataFrame) or not _is_snapshot(source):
        return _from_file(source, settings)
    return _from_snapshot(Workspace(settings.workspace).snapshot(source))


def _is_snapshot(source: str | Path | None) -> bool:
    return source is None or str(source).isdecimal() or Path(source, MANIFEST).is_file()


def _from_snapshot(snapshot: Snapshot) -> TrainingSet:
    kept = _kept(
        snapshot.table.assign(label=label_codes(snapshot.table["label"])), f"snapshot {snapshot.name}"
    )
    provenance = _provenance(
        kept,
        len(snapshot.table),
        {"snapshot": snapshot.name, "sha256": snapshot.manifest["sha256"]},
        [voter.name for voter in snapshot.voters],
        snapshot.manifest["summary"]["simulated"],
        snapshot.manifest["consensus"]["name"],
    )
    notes = list(filter(None, [too_few(snapshot.table), too_wrong(estimated_error(snapshot))]))
    return TrainingSet(kept, hints_of(snapshot.evidence()), provenance, None, notes, Workspace.of(snapshot))


def _from_file(source: Source, settings: Settings) -> TrainingSet:
    # A file's ratings are not used, so an unclear rating column is no reason to stop.
    reading = settings_for(source, settings).model_copy(update={"rating": "none", "scale": None})
    reviews, labels = read_labelled(source, reading)
    table, file = reviews.table, reviews.files[0]
    rows = table[["text"]].assign(label=labels, status=Status.KEPT, _counted=table["counted"])
    rows[PROBABILITY_COLUMNS] = np.nan
    others = reviews.others.rename(columns=lambda name: name.removesuffix("_original"))
    if names.is_our_output(others):  # in any other file, "status" means something else
        rows["status"] = reviews.others.get(names.original("status"), Status.KEPT)
        for name in PROBABILITY_COLUMNS:
            rows[name] = decimals(as_text(reviews.others[names.original(name)]))
    kept = _kept(rows, file["path"])
    kept = kept.assign(_language=detect_languages(kept["text"].tolist(), settings.language))
    teachers = list(vote_columns(reviews.others))
    simulated = simulated_among(teachers, Workspace(settings.workspace))
    origin = {"file": Path(file["path"]).name, "sha256": file["sha256"]}
    provenance = _provenance(kept, len(rows), origin, teachers, simulated, None)
    return TrainingSet(kept, np.empty((len(rows), 0)), provenance, columns_read(reviews), reviews.notes)


def _kept(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    labelled = rows["_counted"] & (rows["label"] != NO_LABEL) & (rows["text"] != "")
    kept = rows[labelled & (rows["status"] == Status.KEPT)]
    if kept["label"].nunique() < 2:
        found = f"only {LABELS[kept['label'].iloc[0]]} ones" if len(kept) else "none"
        raise InputError(
            f"A student needs kept reviews of two labels or more, and {name} has {found}. Label more reviews."
        )
    return kept


def _provenance(
    kept: pd.DataFrame, rows: int, source: dict[str, str], teachers: list[str], simulated: list[str],
    consensus: str | None,
) -> Provenance:  # fmt: skip
    return Provenance(
        source=source,
        teachers=teachers,
        simulated=simulated,
        consensus=consensus,
        rows=len(kept),
        rows_left_out=rows - len(kept),
        labels={LABELS[code]: count for code, count in sorted(Counter(kept["label"]).items())},
        languages=dict(Counter(kept.drop_duplicates("text")["_language"]).most_common()),
    )
