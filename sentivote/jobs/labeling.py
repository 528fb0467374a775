"""`label`, `quote` and `retry`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.files import damaged
from sentivote.jobs.corpus import Sources, read_inputs, scope_of, stage
from sentivote.jobs.panel import make_panel
from sentivote.jobs.quoting import price_run
from sentivote.jobs.run import Confirm, LabelingRun
from sentivote.jobs.settling import new_consensus, settings_of, usable_gold
from sentivote.reviews import Reviews, Source, check_output, write_table
from sentivote.sentiment import Status
from sentivote.settings import Settings, checked
from sentivote.store import runs
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.workspace import Workspace

# Carries a run out: the flows give it their way of answering batches.
Execute = Callable[[LabelingRun], Snapshot]


def label(
    sources: Sources,
    settings: Settings,
    execute: Execute,
    out: Path | None = None,
    gold: Source | None = None,
    confirm: Confirm | None = None,
) -> pd.DataFrame:
    """The labels table, with the summary in its `attrs`."""
    new_consensus(settings)
    panel = make_panel(settings)
    reviews, description = read_inputs(sources, settings)
    if out:
        check_output(out, [*_paths(description), *(one for one in (gold, settings.gold) if one is not None)])
    gold = usable_gold(gold, settings, description["notes"])
    with Workspace(settings.workspace).writing() as ledger:
        run = LabelingRun(stage(reviews, settings, gold, ledger), description, panel, settings, ledger)
        run.begin(scope_of(sources, reviews), confirm)
        snapshot = execute(run)
    return _deliver(snapshot, reviews, snapshot.manifest["summary"], out)


def quote(sources: Sources, settings: Settings, gold: Source | None = None) -> dict[str, Any]:
    panel = make_panel(settings)
    reviews, description = read_inputs(sources, settings)
    gold = usable_gold(gold, settings, description["notes"])
    with Workspace(settings.workspace).ledger() as ledger:
        run = LabelingRun(stage(reviews, settings, gold, ledger), description, panel, settings, ledger)
    return price_run(run.known, settings) | {"layout": description["layout"], "notes": description["notes"]}


def retry(
    settings: Settings, execute: Execute, out: Path | None = None, confirm: Confirm | None = None
) -> pd.DataFrame:
    """Take up every run that was killed or left rows pending. Returns the labels of the last of them."""
    workspace = Workspace(settings.workspace)
    workspace.require()
    summaries: list[dict[str, Any]] = []
    with workspace.writing() as ledger:
        if out:
            check_output(out, [path for run in runs.all_runs(ledger) for path in _paths(run.request)])
        open_runs = runs.open_runs(ledger)
        if settings.without and not open_runs:
            raise InputError(
                "No rows are pending. To change the panel, run 'sentivote label' with --labelers."
            )
        for earlier in open_runs:
            run = _resumed(earlier, settings, workspace, ledger)
            run.begin(earlier.scope, confirm)
            summaries.append(execute(run).manifest["summary"])
            if settings.budget is not None:
                settings = settings.model_copy(
                    update={"budget": max(0, settings.budget - summaries[-1]["cost_usd"])}
                )
        snapshot = workspace.snapshot()
    summary = snapshot.manifest["summary"] | {
        "retried": len(summaries),
        "asked": {
            name: sum(one["asked"].get(name, 0) for one in summaries)
            for name in snapshot.manifest["summary"]["asked"]
        },
        "cost_usd": round(sum(one["cost_usd"] for one in summaries), 9),
        "pending_in_other_runs": sum(one["status"].get(Status.PENDING, 0) for one in summaries[:-1]),
    }
    return _deliver(snapshot, _unchanged_inputs(snapshot), summary, out)


def _resumed(earlier: runs.Run, given: Settings, workspace: Workspace, ledger: Ledger) -> LabelingRun:
    request = dict(earlier.request)
    stored = request.pop("settings")
    afresh = given.model_dump(include={"workspace", "budget", "monthly_budget", "dask", "without"})
    # New settings win, so that a time-out or rate that caused the failures can be changed.
    settings = checked(Settings, stored, f"run {earlier.id}").overridden_by(
        Settings(**afresh, options=given.options)
    )
    path = workspace.staged_reviews(earlier.id)
    try:
        table = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise damaged("copy of an unfinished run's reviews", path, "it cannot be read") from error
    run = LabelingRun(table, request, make_panel(settings), settings, ledger)
    if earlier.state == runs.State.PENDING and not settings.without:
        rows = workspace.snapshot(earlier.snapshot).read(["_key", "status"])
        run.known.askable = run.known.corpus.keys.isin(rows["_key"][rows["status"] == Status.PENDING])
    return run


def _paths(description: dict[str, Any]) -> list[Path]:
    return [Path(file["path"]) for file in description["inputs"]]


def _unchanged_inputs(snapshot: Snapshot) -> Reviews | None:
    """The snapshot's input files, read again for their other columns, if they are as they were."""
    try:
        reviews, description = read_inputs(_paths(snapshot.manifest), settings_of(snapshot))
    except InputError:
        return None
    return reviews if description["inputs"] == snapshot.manifest["inputs"] else None


def _deliver(
    snapshot: Snapshot, reviews: Reviews | None, summary: dict[str, Any], out: Path | None
) -> pd.DataFrame:
    """One row for each input row. A forgotten review keeps only its place and id."""
    table = snapshot.read(["_row", *snapshot.public_columns]).set_index("_row")
    if reviews is not None:
        others = reviews.others.drop(columns=table.columns, errors="ignore")
        table = table.join(others).reindex(reviews.table.index)
        table = table.assign(id=reviews.table["id"], status=table["status"].fillna(Status.NO_TEXT.value))
    table = table.reset_index(drop=True)
    if out:
        write_table(table, out)
    table.attrs["summary"] = summary | {"out": str(out) if out else None}
    return table
