"""`retry`: take up the runs that were killed or left rows pending."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.jobs.corpus import input_paths, read_inputs
from sentivote.jobs.delivering import deliver
from sentivote.jobs.panel import Panel, make_panel, names_of
from sentivote.jobs.run import Confirm, Execute, LabelingRun
from sentivote.jobs.settling import settings_of
from sentivote.reviews import Reviews, check_output
from sentivote.sentiment import Status
from sentivote.settings import Settings, checked
from sentivote.store import runs
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace

_GIVEN_AFRESH = {"workspace", "budget", "monthly_budget", "dask", "options"}


def retry(
    given: Settings, execute: Execute, out: Path | None = None, confirm: Confirm | None = None
) -> pd.DataFrame:
    """Returns the labels of the last of the runs. The `options` of `given` outrank each run's own."""
    workspace = Workspace(given.workspace)
    workspace.require()
    summaries: list[dict[str, Any]] = []
    with workspace.writing() as ledger:
        if out:
            check_output(out, [path for run in runs.all_runs(ledger) for path in input_paths(run.request)])
        for earlier, settings, panel in _checked(runs.open_runs(ledger), given):
            if settings.budget is not None:
                left = max(0, settings.budget - sum(one["cost_usd"] for one in summaries))
                settings = settings.model_copy(update={"budget": left})
            run = _resumed(earlier, settings, panel, ledger)
            run.begin([earlier], confirm)
            summaries.append(execute(run).manifest["summary"])
        snapshot = workspace.snapshot()
    return deliver(
        snapshot, _unchanged_inputs(snapshot), _together(snapshot.manifest["summary"], summaries), out
    )


def _checked(open_runs: list[runs.Run], given: Settings) -> list[tuple[runs.Run, Settings, Panel]]:
    """Every run's settings and panel, so that a mistake stops the retry before any of them spends."""
    afresh = Settings(**given.model_dump(include=_GIVEN_AFRESH))
    settings = [
        checked(Settings, run.request["settings"], f"run {run.id}").overridden_by(afresh) for run in open_runs
    ]
    names = [names_of(make_panel(one)) for one in settings]
    for name in set(given.without).difference(*names):
        raise InputError(
            f"--without {name}: it is not on the panel of any run with rows pending. See 'sentivote status'."
        )
    panels = [
        make_panel(one.model_copy(update={"without": tuple(known.intersection(given.without))}))
        for one, known in zip(settings, names, strict=True)
    ]
    return list(zip(open_runs, settings, panels, strict=True))


def _resumed(earlier: runs.Run, settings: Settings, panel: Panel, ledger: Ledger) -> LabelingRun:
    workspace = Workspace(settings.workspace)
    run = LabelingRun(workspace.read_staged(earlier.id), earlier.request, panel, settings, ledger)
    if earlier.state == runs.State.PENDING:
        snapshot = workspace.snapshot(earlier.snapshot)
        # With another panel, the rows that were settled may need votes too.
        if [one["fingerprint"] for one in snapshot.manifest["labelers"]] == [
            one.fingerprint for one in panel.values()
        ]:
            rows = snapshot.read(["_key", "status"])
            run.known.askable = run.known.corpus.keys.isin(rows["_key"][rows["status"] == Status.PENDING])
    return run


def _together(latest: dict[str, Any], retried: list[dict[str, Any]]) -> dict[str, Any]:
    """The latest snapshot's summary, with what all the retried runs asked and spent."""
    names = dict.fromkeys(name for one in (latest, *retried) for name in one["asked"])
    return latest | {
        "retried": len(retried),
        "asked": {name: sum(one["asked"].get(name, 0) for one in retried) for name in names},
        "cost_usd": round(sum(one["cost_usd"] for one in retried), 9),
        "services": [service for one in retried for service in one["services"]],
        "pending_in_other_runs": sum(one["status"].get(Status.PENDING, 0) for one in retried[:-1]),
    }


def _unchanged_inputs(snapshot: Snapshot) -> Reviews | None:
    """The snapshot's input files, read again for their other columns, if they are as they were."""
    try:
        reviews, description = read_inputs(input_paths(snapshot.manifest), settings_of(snapshot))
    except InputError:
        return None
    return reviews if description["inputs"] == snapshot.manifest["inputs"] else None
