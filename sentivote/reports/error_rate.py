"""How many labels are likely to be wrong: measured on a random sample, or else the model's own estimate."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from typing_extensions import TypedDict

from sentivote.metrics import share_interval
from sentivote.plugins import METHODS
from sentivote.reports.wording import counted, percent
from sentivote.sentiment import NO_LABEL, Codes, Mask, Status
from sentivote.store.snapshot import Snapshot

Rate = dict[str, float]  # rate; from a sample also low, high, wrong and rows


class LabelError(TypedDict):
    source: Literal["sample", "model"]
    kept: Rate | None
    all: Rate


def labelled_reviews(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that figures are made of. Unsure ones stay in, or hard classes would look too rare."""
    return table[table["_counted"] & table["label"].notna() & (table["status"] != Status.PENDING)]


def measured_error(labels: Codes, status: NDArray[np.object_], answers: Codes) -> LabelError | None:
    """The error of the `kept` rows and of `all` labelled rows; `labels` must not have seen `answers`."""
    labelled = (labels != NO_LABEL) & (status != Status.PENDING)
    if not labelled.any():
        return None

    def error(rows: Mask) -> Rate:
        count, wrong = int(rows.sum()), int((labels != answers)[rows].sum())
        low, high = map(float, share_interval(wrong, count))
        return {"rate": wrong / count, "low": low, "high": high, "wrong": wrong, "rows": count}

    kept = status == Status.KEPT
    return {"source": "sample", "kept": error(kept) if kept.any() else None, "all": error(labelled)}


def estimated_error(snapshot: Snapshot) -> LabelError | None:
    """One less the mean confidence. It means something only where the method is calibrated."""
    method, rows = snapshot.manifest["consensus"]["name"], labelled_reviews(snapshot.table)
    if rows.empty or method not in METHODS.names() or not METHODS.load(method).calibrated:
        return None
    doubt = 1 - rows["confidence"]
    kept = doubt[rows["status"] == Status.KEPT]
    return {
        "source": "model",
        "kept": {"rate": float(kept.mean())} if len(kept) else None,
        "all": {"rate": float(doubt.mean())},
    }


def describe_error(error: LabelError | None) -> str:
    if error is None:
        return "Not known: this consensus gives no estimate, and no random sample has been labelled."
    kept, everything = error["kept"], error["all"]
    if error["source"] == "model":
        of_kept = f"{percent(kept['rate'])} of the kept labels and " if kept else ""
        return (
            f"About {of_kept}{percent(everything['rate'])} of all labels are wrong, by the consensus’s own "
            "estimate. That is not a measurement: mistakes that the labelers share escape it."
        )
    of_kept = f"{_mistakes(kept, 'kept label')}, and " if kept and kept != everything else ""
    return f"Wrong in your random sample, before corrections: {of_kept}{_mistakes(everything, 'label')}."


def _mistakes(error: Rate, noun: str) -> str:
    rate, low, high = (percent(error[figure]) for figure in ("rate", "low", "high"))
    return f"{rate} of {counted(int(error['rows']), noun)} (95% interval {low} to {high})"
