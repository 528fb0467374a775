"""`report`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from sentivote.api.verbs import verb
from sentivote.jobs.reporting import write_report
from sentivote.reviews import Source
from sentivote.settings import Settings


@verb("report")
def report(
    snapshot: str | int | Path | None = None,
    *,
    out: str | Path,
    gold: Source | None = None,
    by: str | None = None,
    model: str | Path | Sequence[str | Path] | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Write a snapshot up as one HTML file, and return each label's share with its 95% interval.

    snapshot: a number or a folder; by default the workspace's latest.
    out: the .html file to write.
    gold: people's labels to evaluate against, as a file or a DataFrame.
    by: a column stored with `keep`. The result then has a row for each of its values, or each month.
    model: the folders of students to show; by default the latest four trained in the workspace.
    """
    folders = [model] if isinstance(model, str | Path) else model or []
    name = None if snapshot is None else str(snapshot)
    return write_report(
        name,
        Path(out).expanduser(),
        gold,
        by,
        [Path(folder) for folder in folders],
        settings,
    )
