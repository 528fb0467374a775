"""`status` and `forget`."""

import pandas as pd

from sentivote.api.verbs import verb
from sentivote.jobs import forgetting
from sentivote.jobs import status as status_job
from sentivote.reviews import Source
from sentivote.settings import Settings


@verb("status")
def status(*, settings: Settings) -> pd.DataFrame:
    """A row for each run. `.attrs["summary"]` also has the snapshots, the failures and the money spent."""
    summary = status_job.status(settings)
    table = pd.DataFrame(
        summary["runs"], columns=["run", "started", "state", "inputs", "snapshot", "cost_usd"]
    )
    table.attrs["summary"] = summary
    return table


@verb("forget")
def forget(reviews: Source, *, settings: Settings) -> pd.DataFrame:
    """Erase reviews from the workspace for good. Returns the models and services that saw them.

    reviews: a file or DataFrame with their text, or with their ids as its only column.
    """
    summary = forgetting.forget(reviews, settings)
    witnesses = [(kind, name) for kind in ("model", "service") for name in summary[f"{kind}s"]]
    table = pd.DataFrame(witnesses, columns=["kind", "name"])
    table.attrs["summary"] = summary
    return table
