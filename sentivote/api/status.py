"""`status`."""

from pathlib import Path
from typing import Any

import pandas as pd
from typing_extensions import TypedDict

from sentivote.api.verbs import verb, with_summary
from sentivote.errors import InputError
from sentivote.settings import Settings
from sentivote.store import runs
from sentivote.store.snapshot import Snapshot
from sentivote.store.spending import Spending, spending_by_month, spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.summaries import Failures


class RunStatus(TypedDict):
    run: int
    started: str
    state: str
    inputs: list[str]
    snapshot: str | None
    cost_usd: float


class StatusSummary(TypedDict):
    workspace: str
    runs: list[RunStatus]
    snapshots: list[dict[str, Any]]  # a damaged one has its `error` in the place of its figures
    latest: str | None  # the snapshot that commands take by default
    failures: list[Failures]
    corrections: int
    spending: list[Spending]
    cost_usd: float


@verb
def status(*, settings: Settings) -> pd.DataFrame:
    """A row for each run. `.attrs["summary"]` also has the snapshots, the failures and the money spent."""
    workspace = Workspace(settings.workspace)
    with workspace.ledger() as ledger:
        ledger.verify()
        spending = spending_by_month(ledger)
        summary = StatusSummary(
            workspace=str(workspace.path),
            runs=[
                RunStatus(
                    run=run.id,
                    started=run.started,
                    state=run.state.value,
                    inputs=[file["path"] for file in run.request["inputs"]],
                    snapshot=run.snapshot,
                    cost_usd=spent_by_run(ledger, run.id),
                )
                for run in runs.all_runs(ledger)
            ],
            snapshots=[
                {"name": one.name, "path": str(one), **_figures(one)} for one in workspace.snapshot_paths()
            ],
            latest=next((path.name for path in reversed(workspace.in_sequence())), None),
            failures=[{"run": run.id, **one} for run in runs.open_runs(ledger) for one in run.failures],
            corrections=len(ledger.corrections()),
            spending=spending,
            cost_usd=round(sum(month["usd"] for month in spending), 9),
        )
    return with_summary(pd.DataFrame(summary["runs"], columns=list(RunStatus.__annotations__)), summary)


def _figures(path: Path) -> dict[str, Any]:
    try:
        manifest = Snapshot.open(path).manifest
    except InputError as error:
        return {"error": str(error)}
    shown = ("rows", "status", "alpha", "consensus", "simulated")
    return {"created": manifest["created"], **{key: manifest["summary"].get(key) for key in shown}}
