"""From votes to a published snapshot."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sentivote import __version__
from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.labels import fit_consensus, judge_rows, labels_from_votes, new_consensus
from sentivote.jobs.summary import labels_changed
from sentivote.planning.problem import with_votes_of
from sentivote.reviews import Source
from sentivote.sentiment import Codes, Floats, Mask
from sentivote.settings import Settings, checked
from sentivote.store.ledger import Ledger, now
from sentivote.store.snapshot import FORECAST_COLUMNS, Snapshot, evidence_columns
from sentivote.store.workspace import Workspace
from sentivote.votes import Evidence

MAJORITY = "majority"


def usable_gold(gold: Source | None, settings: Settings, notes: list[str]) -> Source | None:
    """The gold given, or else that of the settings; none, with a note, for the majority vote."""
    gold = settings.gold if gold is None else gold
    if gold is not None and not new_consensus(settings).uses_gold:
        notes.append("--gold was not used: the majority vote has nothing to learn.")
        return None
    return gold


def fit_on(sample: Evidence, gold: Evidence, settings: Settings) -> Consensus:
    return new_consensus(settings).fit(sample, gold if len(gold) else None)


def settings_of(snapshot: Snapshot) -> Settings:
    """Of its `options`, only the method's: a plug-in that had others may be gone."""
    stored = snapshot.manifest["settings"]
    options = {name: own for name, own in stored["options"].items() if name == stored["consensus"]}
    return checked(Settings, stored | {"options": options}, f"snapshot {snapshot.name}")


def restored_consensus(snapshot: Snapshot) -> Consensus:
    """The snapshot's fitted method, ready for new rows."""
    return new_consensus(settings_of(snapshot)).restore(snapshot.manifest["consensus"]["state"])


def with_corrections(table: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """`table` with the ledger's corrections in its `_gold` column."""
    corrections = ledger.corrections()
    if corrections.empty:
        return table
    return table.assign(_gold=table["_key"].map(corrections).fillna(table["_gold"]).astype(np.int8))


def settle(
    workspace: Workspace, rows: pd.DataFrame, evidence: Evidence, manifest: dict[str, Any]
) -> Snapshot:
    """Label `rows` and publish them. They have each snapshot column that needs no verdict.

    `manifest` has the inputs, settings and labelers, and as its summary what only the run could know.
    """
    settings = checked(Settings, manifest["settings"], "the run")
    forecast = _forecast(rows, evidence)
    made = labels_from_votes(evidence, settings, *_sample_and_counted(rows), forecast)
    consensus, labels, by_person = made.consensus, made.columns, evidence.gold >= 0
    if "fitted" in rows:
        labels["fitted"] = by_person | rows["fitted"]
    decided_by = pd.Categorical.from_codes(
        np.select([by_person, ~np.isnan(forecast[:, 0])], [2, 1], 0), ["panel", "forecast", "person"]
    )
    table = pd.concat([rows[["id", "text", "rating"]], labels], axis=1)
    table = pd.concat([table, rows.drop(columns=table.columns, errors="ignore")], axis=1)
    table = table.assign(_decided_by=decided_by, **evidence_columns(evidence))

    summary = manifest["summary"] | made.counts
    summary["changed"] = labels_changed(table, workspace)
    summary["services"] = [
        service | {"labels_changed": _share_changed_without(service["labeler"], consensus, evidence, rows)}
        for service in summary["services"]
    ]
    path = workspace.next_snapshot_path()
    described = {
        "name": settings.consensus,
        "options": consensus.options.model_dump(mode="json"),
        "classes": list(evidence.classes),
        "state": consensus.state(),
        "reliabilities": consensus.reliabilities(),
    }
    summary |= {"snapshot": str(path), "consensus": settings.consensus}
    stamp = {"created": now(), "sentivote": __version__, "consensus": described, "summary": summary}
    return Snapshot.publish(path, table, manifest | stamp)


def resettle(workspace: Workspace, ledger: Ledger) -> Snapshot:
    """A new snapshot from the latest one and the ledger's corrections. Asks nothing."""
    latest = workspace.snapshot()
    rows = with_corrections(latest.table, ledger)
    evidence = replace(latest.evidence(), gold=rows["_gold"].to_numpy(np.int8))
    return settle(workspace, rows, evidence, latest.manifest)


def verdict_given(snapshot: Snapshot, gold: Codes, rows: Mask) -> Verdict:
    """What the votes would say of these rows, had the consensus been fitted with this gold."""
    evidence = replace(snapshot.evidence(), gold=gold)
    consensus = fit_consensus(evidence, settings_of(snapshot), *_sample_and_counted(snapshot.table))
    return judge_rows(consensus, evidence.take(rows), _forecast(snapshot.table, evidence)[rows])


def _sample_and_counted(rows: pd.DataFrame) -> tuple[Mask, Mask]:
    return rows["_sampled"].to_numpy(bool), rows["_counted"].to_numpy(bool)


def _forecast(rows: pd.DataFrame, evidence: Evidence) -> Floats:
    """Where every vote is known, from this run or an earlier one, no forecast is needed."""
    return np.where(evidence.fully_answered[:, None], np.nan, rows[FORECAST_COLUMNS].to_numpy(np.float64))


def _share_changed_without(
    name: str, consensus: Consensus, evidence: Evidence, rows: pd.DataFrame
) -> float | None:
    """Among the random, fully voted rows."""
    sample = evidence.take(rows["_sampled"].to_numpy(bool) & evidence.fully_answered)
    if not len(sample):
        return None
    without = with_votes_of(sample, [at for at, one in enumerate(sample.ballots) if one.voter.name != name])
    return float((consensus.decide(sample).labels != consensus.decide(without).labels).mean())
