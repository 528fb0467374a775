"""`label`, `quote` and `retry`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.api.verbs import verb, with_summary
from sentivote.engine.inputs import FLEETING, Sources, read_inputs
from sentivote.engine.output import deliver
from sentivote.engine.quoting import quote_of
from sentivote.engine.starting import NewRun, new_run, runs_to_retry
from sentivote.reviews import Source, check_output
from sentivote.sentiment import Status
from sentivote.settings import Settings, checked
from sentivote.store import runs
from sentivote.store.workspace import Workspace
from sentivote.summaries import LabelSummary, Quote

Confirm = Callable[[Quote], bool]

_MOST_PATHS_RECORDED = 100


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

    reviews: a file, a folder, a DataFrame or a list of them; or a Series or a list of texts.
    out: a file to write the result to, in the format of its extension.
    gold: people's labels, as a file or DataFrame of `id` and `gold`.
    confirm: asked with the quote when a paid run has no `budget`; returns whether to spend it.
    """
    inputs = read_inputs(reviews, settings, gold, out)
    with Workspace(settings.workspace).writing() as ledger:
        summary = _run(new_run(inputs, ledger), confirm)
        labels = deliver(summary, inputs.reviews, out)
    return with_summary(labels, labels.attrs["summary"], reviews)


@verb("quote")
def quote(reviews: Sources, *, gold: Source | None = None, settings: Settings) -> pd.DataFrame:
    """What `label` would send and cost with the same options, a row for each labeler. Sends nothing."""
    summary = quote_of(read_inputs(reviews, settings, gold))
    return with_summary(pd.DataFrame(summary["labelers"]), summary)


@verb("retry")
def retry(
    out: str | Path | None = None,
    *,
    confirm: Confirm | None = None,
    options: dict[str, Any] | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Ask again what failed, finish what was interrupted, and publish a snapshot. Returns as `label` does.

    options: settings of labelers that outrank the run's own. Those of the settings file do not.
    """
    given = settings.model_copy(update={"options": checked(Settings, {"options": options}, "retry").options})
    workspace = Workspace(given.workspace)
    workspace.require()
    retried: list[LabelSummary] = []
    with workspace.writing() as ledger:
        if out:
            check_output(
                out, [path for run in runs.all_runs(ledger) for path in runs.input_paths(run.request)]
            )
        for new in runs_to_retry(given, ledger):
            if given.budget is not None:
                left = max(0, given.budget - sum(one["cost_usd"] for one in retried))
                new.settings = new.settings.model_copy(update={"budget": left})
            retried.append(_run(new, confirm))
        latest = workspace.snapshot()
        summary = latest.manifest["summary"]
        names = dict.fromkeys(name for one in (summary, *retried) for name in one["asked"])
        summary["snapshot"] = str(latest.path)
        summary["retried"] = len(retried)
        summary["asked"] = {name: sum(one["asked"].get(name, 0) for one in retried) for name in names}
        summary["cost_usd"] = round(sum(one["cost_usd"] for one in retried), 9)
        summary["services"] = [service for one in retried for service in one["services"]]
        summary["pending_in_other_runs"] = sum(one["status"].get(Status.PENDING, 0) for one in retried[:-1])
        return deliver(summary, None, out)


def _run(new: NewRun, confirm: Confirm | None) -> LabelSummary:
    quote = new.check()
    run = new.begin(quote, approved=bool(quote and confirm and confirm(quote)))
    # Prefect takes seconds to start, so bad input is reported before it is imported.
    from sentivote.flows.server import prefect_api, warm_up

    warm_up()
    from sentivote.flows.labeling import label_flow

    paths = [file["path"] for file in new.request["inputs"][:_MOST_PATHS_RECORDED]]
    with prefect_api():
        return label_flow(paths, new.settings.model_dump(mode="json", include=FLEETING), run=run)
