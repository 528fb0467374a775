"""The figures that describe a set of labels."""

from collections import Counter
from typing import Any

import pandas as pd

from sentivote.consensus.agreement import agreement
from sentivote.consensus.base import Verdict
from sentivote.errors import InputError
from sentivote.sentiment import LABELS, Mask, Status
from sentivote.store.workspace import Workspace
from sentivote.votes import Evidence


def summarise(evidence: Evidence, verdict: Verdict, sample: Mask) -> dict[str, Any]:
    """Counts over all rows, and agreement over the `sample`."""
    statuses = Counter(verdict.status)
    agreed = agreement(evidence.take(sample), verdict.labels[sample])
    return {
        "rows": len(evidence),
        "status": {status.value: statuses[status] for status in Status if statuses[status]},
        "labels": {label: int((verdict.labels == code).sum()) for code, label in enumerate(LABELS)},
        "alpha": agreed["alpha"],
        "agreement": agreed,
    }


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
