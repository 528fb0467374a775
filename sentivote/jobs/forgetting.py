"""`forget`: erase reviews from the workspace, and say who else has seen them."""

from pathlib import Path
from typing import Any

from sentivote.errors import InputError
from sentivote.jobs.forget_targets import HELD_COLUMNS, find_targets, held_reviews, listed_reviews
from sentivote.reviews import Source
from sentivote.settings import Settings
from sentivote.store import erasure, runs
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.spending import labelers_paid_by
from sentivote.store.workspace import Workspace
from sentivote.trainers import load_model


def forget(source: Source, settings: Settings) -> dict[str, Any]:
    workspace = Workspace(settings.workspace)
    workspace.require()
    with workspace.writing() as ledger:
        snapshots = [Snapshot.open(path) for path in workspace.snapshot_paths()]
        staged = [(run, workspace.read_staged(run.id, HELD_COLUMNS)) for run in runs.open_runs(ledger)]
        tables = [(snapshot.read(HELD_COLUMNS), snapshot.manifest["layout"]) for snapshot in snapshots]
        tables += [(table, run.request["layout"]) for run, table in staged]
        listed = listed_reviews(source, settings, [layout for _, layout in tables])
        targets = find_targets(listed, held_reviews(tables))

        services = set(erasure.services_that_saw(ledger, targets.keys))
        for run, table in staged:
            # A killed run leaves no record of the texts that were in flight.
            if run.state == runs.State.UNFINISHED and table["_key"].isin(targets.keys).any():
                services.update(labelers_paid_by(ledger, run.id))
        models = _models_that_saw(ledger, sorted(targets.keys))

        erasure.erase_from_ledger(ledger, targets.keys - targets.shared_keys, targets.digests)
        erased = {snapshot.name: erasure.erase_from_snapshot(ledger, snapshot) for snapshot in snapshots}
        for path in workspace.all_staged_reviews():
            erasure.erase_from_staged(ledger, path)
    return {
        "reviews": len(listed) - len(targets.not_found),
        "not_found": targets.not_found,
        "snapshots": {name: rows for name, rows in erased.items() if rows},
        "services": sorted(services),
        "models": models,
    }


def _models_that_saw(ledger: Ledger, keys: list[str]) -> list[str]:
    """A model that can no longer be opened is listed too, since it cannot be cleared."""

    def saw(folder: str) -> bool:
        try:
            return bool(load_model(Path(folder)).saw(keys).any())
        except InputError:
            return True

    return [folder for folder, _ in ledger.models() if keys and saw(folder)]
