"""A snapshot as the labels table that the user gets."""

from pathlib import Path

import pandas as pd

from sentivote.engine.snapshots import settings_of
from sentivote.errors import InputError
from sentivote.identity import other_keys
from sentivote.reviews import Reviews, as_written, read_reviews, write_table
from sentivote.sentiment import Status
from sentivote.store.snapshot import Snapshot
from sentivote.summaries import LabelSummary


def deliver(summary: LabelSummary, reviews: Reviews | None, out: str | Path | None) -> pd.DataFrame:
    """One row for each input row, with the summary. A forgotten review keeps only its place and id.

    Without `reviews`, the user's other columns come from the input files, if they are as they were.
    """
    snapshot = Snapshot.open(Path(summary["snapshot"]))
    table = snapshot.read().set_index("_row")
    reviews = reviews or _unchanged_inputs(snapshot, table)
    table = table[snapshot.public_columns].assign(text=as_written(table, "_written"))
    rows = sum(file["rows"] for file in snapshot.manifest["inputs"])
    notes = [*(reviews.notes if reviews else ()), *summary["notes"]]
    if forgotten := rows - len(table):
        notes.append(f"Rows left blank because their review was forgotten: {forgotten:,}.")
    if reviews:
        table = table.join(reviews.others.drop(columns=table.columns, errors="ignore"))
    table = table.reindex(pd.RangeIndex(rows))
    table["status"] = table["status"].fillna(Status.NO_TEXT.value)
    if reviews:
        table["id"] = reviews.table["id"]
    if out:
        write_table(table, out)
    counts = table["status"].value_counts()
    statuses = {status.value: int(counts[status]) for status in Status if status in counts}
    table.attrs["summary"] = summary | {
        "rows": rows,
        "status": statuses,
        "notes": notes,
        "out": str(out) if out else None,
    }
    return table


def _unchanged_inputs(snapshot: Snapshot, stored: pd.DataFrame) -> Reviews | None:
    """Another release may have read the same bytes as other rows, so each stored row must be in its place."""
    files = snapshot.manifest["inputs"]
    try:
        reviews = read_reviews([file["path"] for file in files], settings_of(snapshot.manifest))
    except InputError:
        return None
    if [(one["sha256"], one["rows"]) for one in reviews.files] != [
        (one["sha256"], one["rows"]) for one in files
    ]:
        return None
    now = reviews.table.loc[stored.index]
    keys = pd.concat([now["key"], other_keys(now, "former_keys"), other_keys(now, "part_keys")])
    same_text = stored.index.isin(keys.index[keys.array == stored["_key"][keys.index].array])
    is_row_number = stored["id"] == (stored.index + 1).astype(str)
    return reviews if ((now["id"] == stored["id"]) & (same_text | ~is_row_number)).all() else None
