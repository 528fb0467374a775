"""`label` and `quote`."""

from pathlib import Path
from typing import Any

import pandas as pd

from sentivote.jobs.corpus import Sources, input_paths, read_inputs, stage, with_kept_columns
from sentivote.jobs.delivering import deliver
from sentivote.jobs.panel import make_panel
from sentivote.jobs.quoting import price_run
from sentivote.jobs.run import Confirm, Execute, LabelingRun
from sentivote.jobs.settling import new_consensus, usable_gold
from sentivote.reviews import Source, check_output
from sentivote.settings import Settings
from sentivote.store import runs
from sentivote.store.ledger import Ledger
from sentivote.store.workspace import Workspace

# Not all, since a newer export may have edited or dropped a few reviews.
_SHARE_THAT_COVERS_A_RUN = 0.9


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
    settings = with_kept_columns(settings, reviews)
    if isinstance(gold_file := settings.gold if gold is None else gold, str | Path):
        description["gold"] = str(Path(gold_file).resolve())
    if out:
        check_output(out, input_paths(description))
    gold = usable_gold(gold, settings, reviews.notes)
    workspace = Workspace(settings.workspace)
    with workspace.writing() as ledger:
        run = LabelingRun(stage(reviews, settings, gold, ledger), description, panel, settings, ledger)
        run.begin(_open_runs_covered_by(run, workspace, ledger), confirm)
        snapshot = execute(run)
    del run  # its texts and votes need not share the memory with the labels table
    return deliver(snapshot, reviews, snapshot.manifest["summary"], out)


def quote(sources: Sources, settings: Settings, gold: Source | None = None) -> dict[str, Any]:
    panel = make_panel(settings)
    reviews, description = read_inputs(sources, settings)
    settings = with_kept_columns(settings, reviews)
    gold = usable_gold(gold, settings, reviews.notes)
    with Workspace(settings.workspace).ledger() as ledger:
        run = LabelingRun(stage(reviews, settings, gold, ledger), description, panel, settings, ledger)
    return price_run(run.known, settings) | {"layout": description["layout"], "notes": reviews.notes}


def _open_runs_covered_by(run: LabelingRun, workspace: Workspace, ledger: Ledger) -> list[runs.Run]:
    """Judged by the reviews and not the path, since next month's export often has this month's name."""
    keys = run.known.corpus.table["_key"]

    def covered(earlier: runs.Run) -> bool:
        if not workspace.staged_reviews(earlier.id).is_file():
            return True
        held = workspace.read_staged(earlier.id, ["_key"])["_key"].drop_duplicates().isin(keys)
        return bool(held.sum() >= _SHARE_THAT_COVERS_A_RUN * len(held))

    return list(filter(covered, runs.open_runs(ledger)))
