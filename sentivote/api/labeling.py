"""`label`, `quote` and `retry`."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.api.verbs import verb, with_summary
from sentivote.engine.inputs import NEVER_STORED, Sources, check_out, read_inputs
from sentivote.engine.output import deliver
from sentivote.engine.quoting import quote_of
from sentivote.engine.starting import Confirm, new_run, runs_to_retry, see_through
from sentivote.reviews import Source, check_cells
from sentivote.sentiment import Status
from sentivote.settings import Settings, checked
from sentivote.store import runs
from sentivote.store.spending import spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.summaries import LabelSummary

_MOST_PATHS_RECORDED = 100


@verb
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
    workspace = Workspace(settings.workspace)
    with workspace.writing() as ledger:
        new = new_run(inputs, ledger)
        new.check(confirm)
        labels = see_through(
            workspace,
            ledger,
            [new.begin()],
            lambda run: _in_a_flow(run, new.settings),
            lambda done: deliver(done[0], inputs.reviews, out),
        )
    return with_summary(labels, labels.attrs["summary"], reviews)


@verb
def quote(reviews: Sources, *, gold: Source | None = None, settings: Settings) -> pd.DataFrame:
    """What `label` would send and cost with the same options, a row for each labeler. Sends nothing."""
    summary = quote_of(read_inputs(reviews, settings, gold))
    return with_summary(pd.DataFrame(summary["labelers"]), summary)


@verb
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
    if out:
        check_out(out, given)
    with workspace.writing() as ledger:
        retries = runs_to_retry(given, ledger)
        if out:
            check_cells(out, [new.staged for new in retries[-1:]])
        for new in retries:
            new.check(confirm)
        begun = [new.begin() for new in retries]
        numbers = {number for run in begun for number in run.sharing_a_budget}

        def carry_out(run: runs.Run) -> LabelSummary:
            own = retries[begun.index(run)].settings
            if given.budget is not None:  # one budget for them all
                left = given.budget - spent_by_run(ledger, *(numbers - run.sharing_a_budget))
                own = own.model_copy(update={"budget": max(0, left)})
            return _in_a_flow(run, own)

        return see_through(
            workspace, ledger, begun, carry_out, lambda done: deliver(_together(done, workspace), None, out)
        )


def _together(retried: list[LabelSummary], workspace: Workspace) -> LabelSummary:
    """The last run's summary, or without one the latest snapshot's, with what they all asked and spent."""
    snapshot = workspace.snapshot(retried[-1]["snapshot"] if retried else None)
    names = dict.fromkeys(name for one in (snapshot.manifest["summary"], *retried) for name in one["asked"])
    return snapshot.manifest["summary"] | {
        "snapshot": str(snapshot.path),
        "retried": len(retried),
        "asked": {name: sum(one["asked"].get(name, 0) for one in retried) for name in names},
        "cost_usd": round(sum(one["cost_usd"] for one in retried), 9),
        "services": [service for one in retried for service in one["services"]],
        "pending_in_other_runs": sum(one["status"].get(Status.PENDING, 0) for one in retried[:-1]),
    }


def _in_a_flow(run: runs.Run, settings: Settings) -> LabelSummary:
    # Prefect takes seconds to start, so bad input is reported before it is imported.
    from sentivote.flows.server import prefect_api, warm_up

    warm_up()
    from sentivote.flows.labeling import label_flow

    paths = [file["path"] for file in run.request["inputs"][:_MOST_PATHS_RECORDED]]
    with prefect_api():
        return label_flow(paths, settings.model_dump(mode="json", include=NEVER_STORED), run=run.id)
