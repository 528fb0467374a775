"""What a student is taught: the kept rows of a snapshot or a labelled file, and where they came from."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.files import MANIFEST
from sentivote.jobs.scoring_input import is_labels_file, with_our_columns
from sentivote.reviews import Source, detect_languages, read_labelled
from sentivote.reviews.cells import as_text, decimals
from sentivote.sentiment import LABELS, NO_LABEL, PROBABILITY_COLUMNS, Floats, Status, label_codes
from sentivote.settings import Settings
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace
from sentivote.trainers.examples import Examples
from sentivote.trainers.hints import hints_of


@dataclass(frozen=True)
class TrainingSet:
    """`origin` goes into the model's manifest; `reading` tells the user how a file was read."""

    examples: Examples
    origin: dict[str, Any]
    reading: dict[str, Any]


def read_training_set(source: Source | None, settings: Settings) -> TrainingSet:
    """`source` is a snapshot's number or folder, a labelled file or DataFrame, or None for the latest."""
    if isinstance(source, pd.DataFrame) or not _is_snapshot(source):
        return _from_file(source, settings)
    return _from_snapshot(Workspace(settings.workspace).snapshot(source))


def _is_snapshot(source: str | Path | None) -> bool:
    return source is None or str(source).isdecimal() or Path(source, MANIFEST).is_file()


def _from_snapshot(snapshot: Snapshot) -> TrainingSet:
    rows = snapshot.table.assign(label=label_codes(snapshot.table["label"]))
    labelers = snapshot.manifest["labelers"]
    origin = {
        "source": {"snapshot": snapshot.name, "sha256": snapshot.manifest["sha256"]},
        "teachers": [labeler["voter"]["name"] for labeler in labelers],
        "simulated": [labeler["voter"]["name"] for labeler in labelers if labeler["simulated"]],
        "consensus": snapshot.manifest["consensus"]["name"],
    }
    hints = hints_of(snapshot.evidence())
    reading: dict[str, Any] = {"layout": None, "notes": []}
    return _training_set(rows, hints, origin, reading, f"snapshot {snapshot.name}")


def _from_file(source: Source, settings: Settings) -> TrainingSet:
    ours = is_labels_file(source, settings)
    settings = with_our_columns(settings) if ours else settings
    # A file's ratings are not used, so an unclear rating column is no reason to stop.
    reviews, labels = read_labelled(source, settings.model_copy(update={"rating": "none", "scale": None}))
    rows = reviews.table[["text"]].assign(label=labels, status=Status.KEPT, _counted=reviews.table["counted"])
    rows["_language"] = detect_languages(rows["text"].tolist(), settings.language)
    others = reviews.others
    for name in PROBABILITY_COLUMNS:
        rows[name] = decimals(as_text(others[reviews.original(name)])) if ours else np.nan
    if ours:  # in any other file, "status" means something else
        rows["status"] = others.get(reviews.original("status"), Status.KEPT)
    teachers = list(vote_columns(others))
    with Workspace(settings.workspace).ledger() as ledger:
        simulated = ledger.simulated_labelers()
    file = reviews.files[0]
    origin = {
        "source": {"file": Path(file["path"]).name, "sha256": file["sha256"]},
        "teachers": teachers,
        "simulated": [
            name for name in teachers if name.startswith(("mock-", "emulated-")) or name in simulated
        ],
        "consensus": None,
    }
    reading = {"layout": asdict(reviews.layout), "notes": reviews.notes}
    return _training_set(rows, np.empty((len(rows), 0)), origin, reading, file["path"])


def vote_columns(others: pd.DataFrame) -> dict[str, str]:
    """The labelers that voted in a labels file, and each one's column among the file's other columns."""
    columns = (name for name in others if name.startswith("vote_") and others[name].isin(LABELS).any())
    return {name.removeprefix("vote_").removesuffix("_original"): name for name in columns}


def _training_set(
    rows: pd.DataFrame, hints: Floats, origin: dict[str, Any], reading: dict[str, Any], name: str
) -> TrainingSet:
    usable = rows["_counted"] & (rows["label"] != NO_LABEL) & (rows["text"] != "")
    kept = rows[usable & (rows["status"] == Status.KEPT)]
    counts = {LABELS[code]: int(count) for code, count in sorted(kept["label"].value_counts().items())}
    if len(counts) < 2:
        found = f"only {next(iter(counts))} ones" if counts else "none"
        raise InputError(
            f"A student needs kept reviews of two labels or more, and {name} has {found}. Label more reviews."
        )
    examples = Examples.of(
        kept["text"], kept["label"].to_numpy(), kept[PROBABILITY_COLUMNS].to_numpy(float), hints[kept.index]
    )
    if len(set(examples.labels)) < len(counts):
        raise InputError(
            f"In {name}, every review of one label also stands with another label. Add more reviews of each."
        )
    described = {
        "rows": len(kept),
        "rows_left_out": len(rows) - len(kept),
        "texts": len(examples),
        "labels": counts,
        "languages": dict(Counter(kept.drop_duplicates("text")["_language"]).most_common()),
    }
    lacking = [
        f"No kept review is {label}, so the model never gives that label."
        for label in LABELS
        if label not in counts
    ]
    return TrainingSet(examples, origin | described, reading | {"notes": [*reading["notes"], *lacking]})
