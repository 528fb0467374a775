"""`status`: runs, snapshots, failures and money."""

from pathlib import Path
from typing import Any

from sentivote.errors import InputError
from sentivote.settings import Settings
from sentivote.store import runs
from sentivote.store.snapshot import Snapshot
from sentivote.store.spending import spending_by_month, spent_by_run
from sentivote.store.workspace import Workspace


def status(settings: Settings) -> dict[str, Any]:
    workspace = Workspace(settings.workspace)
    with workspace.ledger() as ledger:
        ledger.verify()
        spending = spending_by_month(ledger)
        return {
            "workspace": str(workspace.path),
            "runs": [
                {
                    "run": run.id,
                    "started": run.started,
                    "state": run.state.value,
                    "inputs": [file["path"] for file in run.request["inputs"]],
                    "snapshot": run.snapshot,
                    "cost_usd": spent_by_run(ledger, run.id),
                }
                for run in runs.all_runs(ledger)
            ],
            "snapshots": [_described(path) for path in workspace.snapshot_paths()],
            "failures": [
                {"run": run.id, **failure} for run in runs.open_runs(ledger) for failure in run.failures
            ],
            "corrections": len(ledger.corrections()),
            "spending": spending,
            "cost_usd": round(sum(month["usd"] for month in spending), 9),
        }


def _described(path: Path) -> dict[str, Any]:
    try:
        snapshot = Snapshot.open(path)
    except InputError as error:
        return {"name": path.name, "path": str(path), "error": str(error)}
    summary = snapshot.manifest["summary"]
    return {
        "name": snapshot.name,
        "path": str(path),
        "created": snapshot.manifest["created"],
        **{key: summary[key] for key in ("rows", "status", "alpha", "consensus", "simulated")},
    }
