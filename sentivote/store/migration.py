"""Fills in what a ledger of format 1 did not record, from its workspace."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.identity import IdKind
from sentivote.store import runs
from sentivote.store.forgotten import bar_by_id
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.votes import ABSTAINED


def fill_in_format_2(
    ledger: Ledger, snapshots: list[Snapshot], staged_reviews: Callable[[int], Path]
) -> None:
    """`snapshots` are oldest first. What is damaged is passed over, and named when it is used."""
    sequence = 0
    for run in runs.all_runs(ledger):
        run.request["sequence"] = sequence = int(run.snapshot or sequence)
        runs.save_run(ledger, run)
        if run.state == runs.State.UNFINISHED:
            with suppress(OSError, ValueError):
                keys = pd.read_parquet(staged_reviews(run.id), columns=["_key"])["_key"].unique()
                for (service,) in ledger.rows("SELECT DISTINCT labeler FROM spending WHERE run = ?", run.id):
                    ledger.note_sending(service, keys)

    has_forgotten = ledger.rows("SELECT 1 FROM forgotten LIMIT 1")
    for stored in snapshots:
        snapshot = Snapshot(stored.path, stored.manifest)  # its rows need not stay in memory
        with suppress(InputError):
            _note_languages(ledger, snapshot)
            if has_forgotten:
                _bar_missing_counters(ledger, snapshot)


def _note_languages(ledger: Ledger, snapshot: Snapshot) -> None:
    """An answer was bought in the language that its text has in the first snapshot to hold it."""
    given = snapshot.manifest["settings"].get("language") is not None
    for service in (one for one in snapshot.manifest["labelers"] if one["remote"]):
        answers, labeler = f"_answer_{service['voter']['name']}", ledger.labeler_id(service["fingerprint"])
        rows = snapshot.read(["_key", "_language", answers])
        rows = rows[rows[answers] >= ABSTAINED].drop_duplicates("_key")
        # An abstention there may be ours, for a language that the service does not know.
        ledger.write(
            "UPDATE answers SET language = ?4, language_given = ?1 WHERE labeler = ?2 AND key = ?3 "
            f"AND language IS NULL AND (answer = {ABSTAINED}) = (?5 = {ABSTAINED})",
            ((given, labeler, *row) for row in rows.to_numpy(object).tolist()),
        )


def _bar_missing_counters(ledger: Ledger, snapshot: Snapshot) -> None:
    """Format 1 barred no id that might be a row counter, so an edit came back. The gaps give those ids."""
    rows, position = snapshot.identities(), snapshot.table["_row"].to_numpy()
    first = 0
    for source, file in enumerate(snapshot.manifest["inputs"]):
        own = rows[(rows["source"] == source) & (rows["kind"] == IdKind.COUNTER)]
        offsets = pd.to_numeric(own["id"], errors="coerce") - position[own.index]
        if offsets.nunique(dropna=False) == 1 and offsets.notna().all():
            gaps = np.setdiff1d(np.arange(first, first + file["rows"]), position) + int(offsets.iloc[0])
            gone = pd.DataFrame(
                {"id": pd.array(gaps.astype(str), dtype="str"), "key": "", "kind": IdKind.COUNTER}
            )
            bar_by_id(ledger, gone, own)
        first += file["rows"]
