"""How many labels are likely to be wrong: measured on a random sample, or else the model's own estimate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentivote.reports.metrics import share_interval
from sentivote.reports.wording import counted, percent
from sentivote.sentiment import NO_LABEL, Codes, Mask, Status
from sentivote.store.snapshot import Snapshot


def measured_error(labels: Codes, status: NDArray[np.object_], answers: Codes) -> dict[str, Any] | None:
    """The error of the `kept` rows and of `all` labelled rows; `labels` must not have seen `answers`."""
    labelled = (labels != NO_LABEL) & (status != Status.PENDING)
    if not labelled.any():
        return None

    def error(rows: Mask) -> dict[str, Any] | None:
        count, wrong = int(rows.sum()), int((labels != answers)[rows].sum())
        if not count:
            return None
        low, high = map(float, share_interval(wrong, count))
        return {"rate": wrong / count, "low": low, "high": high, "wrong": wrong, "rows": count}

    return {"source": "sample", "kept": error(status == Status.KEPT), "all": error(labelled)}


def estimated_error(snapshot: Snapshot) -> dict[str, Any] | None:
    """One less the mean confidence. Only the learned consensus gives calibrated probabilities."""
    rows = snapshot.table[snapshot.table["_counted"] & (snapshot.table["status"] != Status.PENDING)]
    doubt = 1 - rows["confidence"].to_numpy(np.float64)
    labelled = np.isfinite(doubt)
    if not (snapshot.manifest["consensus"]["name"] == "learned" and labelled.any()):
        return None

    def error(chosen: Mask) -> dict[str, Any] | None:
        return {"rate": float(doubt[chosen].mean())} if chosen.any() else None

    kept = labelled & (rows["status"] == Status.KEPT).to_numpy()
    return {"source": "model", "kept": error(kept), "all": error(labelled)}


def describe_error(error: dict[str, Any] | None) -> str:
    if error is None:
        return "Not known: this consensus gives no estimate, and no random sample has been labelled."
    kept, everything = error["kept"], error["all"]
    if error["source"] == "model":
        of_kept = f"{percent(kept['rate'])} of the usable labels and " if kept else ""
        return (
            f"About {of_kept}{percent(everything['rate'])} of all labels are wrong, by the model’s own "
            "estimate. That is not a measurement: mistakes that the labelers share escape it."
        )
    of_kept = f"{_mistakes(kept, 'usable label')}, and " if kept not in (None, everything) else ""
    return f"Wrong in your random sample, before corrections: {of_kept}{_mistakes(everything, 'label')}."


def _mistakes(error: dict[str, Any], noun: str) -> str:
    rate, low, high = (percent(error[figure]) for figure in ("rate", "low", "high"))
    return f"{rate} of {counted(error['rows'], noun)} (95% interval {low} to {high})"
