"""`evaluate`."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.api.verbs import verb, with_summary
from sentivote.identity import identities
from sentivote.reports.evaluation import Evaluation, evaluation
from sentivote.reviews import Source, read_gold
from sentivote.reviews.labels_file import read_labels_file, vote_columns, without_stars
from sentivote.settings import Settings
from sentivote.store.simulated import simulated_among
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace
from sentivote.votes import simulated_note


class EvaluateSummary(Evaluation):
    simulated: list[str]


@verb
def evaluate(labels: Source, gold: Source, *, settings: Settings) -> pd.DataFrame:
    """Score the stars, each labeler, the majority and the consensus against gold, a row for each.

    Slices, calibration and the error against the share kept are in `.attrs["summary"]`.

    labels: what `label`, `fuse` or `score` returned or wrote, or a snapshot folder.
    gold: people's labels, as a file or DataFrame of `id` and `gold`. Rows used for fitting are not scored.
    """
    gold_labels = read_gold(gold, settings.encoding)
    if isinstance(labels, str | Path) and Path(labels).expanduser().is_dir():
        snapshot = Snapshot.open(Path(labels).expanduser())
        rows, notes, simulated = snapshot.table, list[str](), snapshot.manifest["summary"]["simulated"]
        known = snapshot.identities()
    else:
        rows, notes = read_labels_file(labels, settings)
        known = identities(rows[["id", "_key"]].assign(text=rows.get("text", "")))
        # What `score` returns has no votes, but its summary names the mocks that its model learned from.
        marked = getattr(labels, "attrs", {}).get("summary", {}).get("simulated")
        simulated = marked or simulated_among(vote_columns(rows), Workspace(settings.workspace))
    codes = gold_labels.match(known, notes)
    figures = evaluation(
        rows.assign(_stars=np.nan) if without_stars(settings) else rows, codes, settings.seed
    )
    summary = EvaluateSummary(**figures, simulated=simulated)
    summary["notes"] = [*simulated_note(simulated), *figures["notes"], *notes]
    table = pd.DataFrame(summary["methods"])
    return with_summary(table.astype(dict.fromkeys(table.columns.drop(["method", "rows"]), float)), summary)
