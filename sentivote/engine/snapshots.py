"""From votes to a published snapshot, and from a snapshot's votes to labels again."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from sentivote import __version__
from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.labels import fit_consensus, judge_rows, labels_from_votes
from sentivote.errors import InputError
from sentivote.planning.problem import with_votes_of
from sentivote.sentiment import Codes, Floats, Mask
from sentivote.settings import Settings, checked
from sentivote.store.ledger import Ledger, now
from sentivote.store.snapshot import (
    FORECAST_COLUMNS,
    FittedMethod,
    Manifest,
    Origin,
    PanelEntry,
    Snapshot,
    evidence_columns,
)
from sentivote.store.workspace import Workspace
from sentivote.summaries import Changed, LabelSummary, RunFacts
from sentivote.votes import Evidence


def publish(
    workspace: Workspace,
    rows: pd.DataFrame,
    evidence: Evidence,
    origin: Origin,
    labelers: list[PanelEntry],
    facts: RunFacts,
) -> Snapshot:
    """Label `rows` and publish them. They have each snapshot column that needs no verdict."""
    evidence = _with_vectors(evidence, rows, labelers, workspace)
    forecast, by_person = _forecast(rows, evidence), evidence.gold >= 0
    sampled, counted = rows["_sampled"].to_numpy(bool), rows["_counted"].to_numpy(bool)
    labels = labels_from_votes(evidence, settings_of(origin), sampled, counted, forecast)
    if "decided_by" not in rows:  # stored before the name was ours, a `language` column is the user's
        rows = rows.rename(columns={"language": "language_original"}).drop(
            columns="_decided_by", errors="ignore"
        )
    table = pd.concat([rows[["id", "text", "rating"]], labels.columns], axis=1)
    if "fitted" in rows:
        table["fitted"] = by_person | rows["fitted"]
    table = pd.concat([table, rows.drop(columns=table.columns, errors="ignore")], axis=1)
    table = table.assign(**evidence_columns(evidence))

    consensus, path = labels.consensus, workspace.next_snapshot_path()
    sequence = origin.get("sequence", int(path.name))
    for service in facts["services"]:
        sample = evidence.take(sampled & evidence.fully_answered)
        service["labels_changed"] = _share_changed_without(service["labeler"], consensus, sample)
    summary = {
        **facts,
        **labels.counts,
        "changed": _changed(table, workspace.in_sequence(sequence)),
        "snapshot": str(path),
    }
    summary["notes"] = [*facts["notes"], *labels.notes]
    method = FittedMethod(
        name=labels.counts["consensus"],
        options=consensus.options.model_dump(mode="json"),
        classes=list(evidence.classes),
        state=consensus.state(),
        reliabilities=consensus.reliabilities(),
    )
    manifest = Manifest(
        inputs=origin["inputs"],
        layout=origin["layout"],
        settings=origin["settings"],
        sequence=sequence,
        labelers=labelers,
        summary=cast(LabelSummary, summary),
        created=now(),
        sentivote=__version__,
        consensus=method,
        sha256="",
    )
    return Snapshot.publish(path, table, manifest)


def relabel_latest(workspace: Workspace, ledger: Ledger) -> Snapshot:
    """A new snapshot from the latest one and the ledger's corrections. Asks nothing."""
    latest = workspace.snapshot()
    rows, manifest = ledger.with_corrections(latest.table), latest.manifest
    evidence = replace(latest.evidence(), gold=rows["_gold"].to_numpy(np.int8))
    manifest["summary"]["notes"] = []
    return publish(workspace, rows, evidence, manifest, manifest["labelers"], manifest["summary"])


def refitted(snapshot: Snapshot, gold: Codes | None = None) -> tuple[Consensus, Evidence]:
    """The snapshot's method, fitted to its votes and to its own gold or this, and that evidence."""
    table, evidence = snapshot.table, snapshot.evidence()
    evidence = evidence if gold is None else replace(evidence, gold=gold)
    evidence = _with_vectors(evidence, table, snapshot.manifest["labelers"], Workspace.of(snapshot))
    sampled, counted = table["_sampled"].to_numpy(bool), table["_counted"].to_numpy(bool)
    return fit_consensus(evidence, settings_of(snapshot.manifest), sampled, counted), evidence


def verdict_given(snapshot: Snapshot, gold: Codes, rows: Mask) -> Verdict:
    """What the votes would say of these rows, had the consensus been fitted with this gold."""
    consensus, evidence = refitted(snapshot, gold)
    return judge_rows(consensus, evidence.take(rows), _forecast(snapshot.table, evidence)[rows])


def _with_vectors(
    evidence: Evidence, rows: pd.DataFrame, labelers: list[PanelEntry], workspace: Workspace
) -> Evidence:
    """They are large, and only gold has a use for them."""
    if not (evidence.gold >= 0).any():
        return evidence
    with workspace.ledger(optional=True) as ledger:
        return replace(
            evidence, vectors=ledger.vectors((one["fingerprint"] for one in labelers), rows["_key"])
        )


def settings_of(origin: Origin) -> Settings:
    """Of its `options`, only the method's: a plug-in that had others may be gone."""
    stored = origin["settings"]
    options = {name: own for name, own in stored["options"].items() if name == stored["consensus"]}
    return checked(Settings, stored | {"options": options}, "the snapshot")


def _forecast(rows: pd.DataFrame, evidence: Evidence) -> Floats:
    """Where every vote is known, from this run or an earlier one, no forecast is needed."""
    return np.where(evidence.fully_answered[:, None], np.nan, rows[FORECAST_COLUMNS].to_numpy(np.float64))


def _share_changed_without(name: str, consensus: Consensus, sample: Evidence) -> float | None:
    if not len(sample):
        return None
    without = with_votes_of(sample, [at for at, one in enumerate(sample.ballots) if one.voter.name != name])
    return float((consensus.decide(sample).labels != consensus.decide(without).labels).mean())


def _changed(table: pd.DataFrame, earlier: list[Path]) -> Changed | None:
    """How many rows that the last of the `earlier` snapshots also held now have another label."""
    columns = ["_key", "_stars", "label"]
    try:
        previous = Snapshot.open(earlier[-1])
        before = previous.read(columns).drop_duplicates(columns[:2])
    except (IndexError, InputError):
        # No earlier snapshot, or a damaged one, is no reason to lose this run.
        return None
    both = table[columns].merge(before, on=columns[:2]).dropna(subset=["label_x", "label_y"])
    return Changed(since=previous.name, of=len(both), rows=int((both["label_x"] != both["label_y"]).sum()))
