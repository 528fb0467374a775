"""`review export` and `review import`: rows out to a person, and their labels into the ledger."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from sentivote.api.verbs import verb, with_summary
from sentivote.engine.sample_error import sample_error
from sentivote.engine.snapshots import relabel_latest
from sentivote.errors import InputError
from sentivote.reports.error_rate import LabelError, describe_error
from sentivote.reports.review.choosing import doubtful_rows, population, random_rows, reading_minutes
from sentivote.reports.review.reading import read_sheet
from sentivote.reports.review.writing import write_sheet
from sentivote.reviews import as_written
from sentivote.reviews.writing import check_writable
from sentivote.sentiment import NO_LABEL, label_codes
from sentivote.settings import Settings
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace

_MOST_ROWS = 100_000


class SheetSummary(TypedDict):
    out: str
    snapshot: str
    random: int
    doubtful: int
    minutes: int


class ImportSummary(TypedDict):
    snapshot: str
    rows: int
    status: dict[str, int]
    stored: int
    blank: int
    corrected: int
    refitted: int
    error: LabelError | None
    notes: list[str]


@verb
def review_export(
    out: str | Path, *, random: int | None = None, doubtful: int | None = None, settings: Settings
) -> pd.DataFrame:
    """Write a workbook for a person to label, and return the `id`, `text` and `tab` of its rows.

    out: the .xlsx file to write.
    random: how many reviews to draw at random, for measuring the error; by default half an hour's worth.
    doubtful: how many of the reviews most worth mending; by default half an hour's worth.
    """
    out = Path(out).expanduser()
    for flag, count in {"--random": random, "--doubtful": doubtful}.items():
        if count is not None and not (isinstance(count, int | np.integer) and 0 <= count <= _MOST_ROWS):
            raise InputError(f"{flag} {count}: give a whole number of reviews, from 0 to {_MOST_ROWS:,}.")
    _check_sheet_path(out)
    workspace = Workspace(settings.workspace)
    snapshot = workspace.snapshot()
    table, reviews = snapshot.table, population(snapshot)
    with workspace.ledger() as ledger:
        answered = [key for _, key in ledger.sample(reviews)]
    sample = random_rows(table, settings.seed, answered, random)
    chosen = doubtful_rows(table[~table["_key"].isin(sample["_key"])], doubtful)
    rows = pd.concat([sample.assign(tab="random"), chosen.assign(tab="doubtful")], ignore_index=True)
    if rows.empty:
        raise InputError(
            f"There is nothing to put in the sheet: you asked for no rows, or every review of snapshot "
            f"{snapshot.name} has a person's label."
        )
    write_sheet(out, sample, chosen, (reviews, settings.seed))
    minutes = math.ceil(reading_minutes(rows))
    summary = SheetSummary(
        out=str(out), snapshot=snapshot.name, random=len(sample), doubtful=len(chosen), minutes=minutes
    )
    return with_summary(rows[["id", "text", "tab"]], summary)


def _check_sheet_path(out: Path) -> None:
    if out.suffix.lower() != ".xlsx":
        raise InputError(f"{out}: the review sheet is an Excel workbook, so end its name with .xlsx.")
    check_writable(out)
    if out.exists() and not _is_blank_sheet(out):
        raise InputError(f"{out} exists, and may hold someone's work. Choose another name, or delete it.")


def _is_blank_sheet(path: Path) -> bool:
    try:
        return all(answer.label == NO_LABEL for answer in read_sheet(path))
    except InputError:
        return False


@verb
def review_import(sheet: str | Path, *, settings: Settings) -> pd.DataFrame:
    """Store the labels of a filled-in workbook, publish a new snapshot, and return its rows.

    sheet: the workbook from `review_export`, as xlsx, xls or ods.
    """
    answers = read_sheet(Path(sheet))
    filled = [answer for answer in answers if answer.label != NO_LABEL]
    if not filled:
        raise InputError(f"{sheet} has no label filled in. Choose some, save it, and import it again.")
    labels = pd.Series({answer.reference.key: answer.label for answer in filled})
    workspace = Workspace(settings.workspace)
    workspace.require()
    with workspace.writing() as ledger:
        before = workspace.snapshot()
        stored = labels.drop(list(_in_no_snapshot(set(labels.index), workspace)))
        # The snapshot is made inside the transaction, so that a failure in it stores nothing.
        with ledger.transaction():
            earlier = ledger.corrections()
            ledger.correct(stored.index, stored)
            cells = [answer.reference for answer in filled if answer.reference.key in stored]
            ledger.note_sample((*cell.sample, cell.key) for cell in cells if cell.sample)
            snapshot = relabel_latest(workspace, ledger)
        error = sample_error(snapshot, ledger)

    table = snapshot.table
    changed = label_codes(table["label"]) != label_codes(before.table["label"])
    by_person = table["_gold"].to_numpy() != NO_LABEL
    measured = (
        describe_error(error)
        if error
        else "The error is not measured: no random row of these reviews has a label."
    )
    summary = ImportSummary(
        snapshot=snapshot.name,
        rows=len(table),
        status=snapshot.manifest["summary"]["status"],
        stored=len(stored),
        blank=len(answers) - len(filled),
        corrected=int((changed & by_person).sum()),
        refitted=int((changed & ~by_person).sum()),
        error=error,
        notes=[measured, *_notes(labels, stored, earlier, snapshot)],
    )
    return with_summary(table[snapshot.public_columns].assign(text=as_written(table, "_written")), summary)


def _in_no_snapshot(keys: set[str], workspace: Workspace) -> set[str]:
    """An old sheet must not bring a forgotten review back."""
    for path in reversed(workspace.snapshot_paths()):
        if keys:
            keys = keys.difference(Snapshot.open(path).read(["_key"])["_key"])
    return keys


def _notes(labels: pd.Series, stored: pd.Series, earlier: pd.Series, snapshot: Snapshot) -> list[str]:
    replaced = earlier.reindex(stored.index).fillna(stored) != stored
    elsewhere = ~stored.index.isin(snapshot.table["_key"])
    counts = {
        "Labels that replace a different one from an earlier sheet": replaced.sum(),
        "Labels of reviews that are not in this snapshot, stored for when they come up": elsewhere.sum(),
        "Labels not stored, because their reviews were forgotten or never here": len(labels) - len(stored),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]
