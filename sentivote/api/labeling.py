"""`label`, `quote` and `retry`."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.api.verbs import verb, with_summary
from sentivote.jobs import labeling, retrying
from sentivote.jobs.corpus import Sources
from sentivote.jobs.run import Confirm, LabelingRun
from sentivote.reviews import Source
from sentivote.settings import Settings
from sentivote.store.snapshot import Snapshot


@verb("label")
def label(
    reviews: Sources,
    out: str | Path | None = None,
    *,
    gold: Source | None = None,
    confirm: Confirm | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Label reviews and publish a snapshot. Returns a row for each review, with `.attrs["summary"]`.

    reviews: a file, a folder, a DataFrame, or a list of them.
    out: a file to write the result to, in the format of its extension.
    gold: people's labels, as a file or DataFrame of `id` and `gold`.
    confirm: asked with the quote when a paid run has no `budget`; returns whether to spend it.
    """
    labels = labeling.label(reviews, settings, _in_a_flow, Path(out) if out else None, gold, confirm)
    return with_summary(labels, labels.attrs["summary"], reviews)


@verb("quote")
def quote(reviews: Sources, *, gold: Source | None = None, settings: Settings) -> pd.DataFrame:
    """What `label` would send and cost with the same settings, a row for each labeler. Sends nothing."""
    summary = labeling.quote(reviews, settings, gold)
    table = pd.DataFrame(summary["labelers"])
    table.attrs["summary"] = summary
    return table


@verb("retry")
def retry(
    out: str | Path | None = None,
    *,
    confirm: Confirm | None = None,
    options: dict[str, Any] | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Ask again what failed, finish what was interrupted, and publish a snapshot. Returns as `label` does."""
    # The settings file may have changed since the run, so only options passed here outrank the run's own.
    given = settings.model_copy(update={"options": options or {}})
    return retrying.retry(given, _in_a_flow, Path(out) if out else None, confirm)


def _in_a_flow(run: LabelingRun) -> Snapshot:
    # Prefect takes seconds to start, so bad input is reported before it is imported.
    from sentivote.flows.server import warm_up

    warm_up()
    from sentivote.flows.labeling import run_as_flow

    return run_as_flow(run)
