"""The figures that describe a set of labels."""

from typing import Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.store.workspace import Workspace


def labels_changed(table: pd.DataFrame, workspace: Workspace) -> dict[str, Any] | None:
    """How many rows that the latest snapshot also held now have another label."""
    columns = ["_key", "_stars", "label"]
    try:
        previous = workspace.snapshot()
        before = previous.read(columns).drop_duplicates(columns[:2])
    except InputError:
        # No earlier snapshot, or a damaged one, is no reason to lose this run.
        return None
    both = table[columns].merge(before, on=columns[:2]).dropna(subset=["label_x", "label_y"])
    return {"since": previous.name, "of": len(both), "rows": int((both["label_x"] != both["label_y"]).sum())}
