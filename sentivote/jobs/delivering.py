"""A snapshot as the labels table that the user gets."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.reviews import Reviews, write_table
from sentivote.sentiment import Status
from sentivote.store.snapshot import Snapshot


def deliver(
    snapshot: Snapshot, reviews: Reviews | None, summary: dict[str, Any], out: Path | None
) -> pd.DataFrame:
    """One row for each input row. A forgotten review keeps only its place and id."""
    table = snapshot.read(["_row", *snapshot.public_columns]).set_index("_row")
    rows = (
        sum(file["rows"] for file in snapshot.manifest["inputs"]) if reviews is None else len(reviews.table)
    )
    forgotten = rows - len(table)
    if reviews is not None:
        table = table.join(reviews.others.drop(columns=table.columns, errors="ignore"))
    table = table.reindex(pd.RangeIndex(rows))
    table["status"] = table["status"].fillna(Status.NO_TEXT.value)
    if reviews is not None:
        table["id"] = reviews.table["id"]
    if out:
        write_table(table, out)

    notes = [*(reviews.notes if reviews else ()), *summary["notes"]]
    if forgotten:
        notes.append(f"Rows left blank because their review was forgotten: {forgotten:,}.")
    counts = table["status"].value_counts()
    table.attrs["summary"] = summary | {
        "rows": rows,
        "status": {status.value: int(counts[status]) for status in Status if status in counts},
        "notes": notes,
        "out": str(out) if out else None,
    }
    return table
