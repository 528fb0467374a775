"""From votes to a published snapshot."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from sentivote import __version__
from sentivote.consensus import make_consensus
from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.columns import label_columns, with_gold
from sentivote.jobs.summary import labels_changed, summarise
from sentivote.planning.problem import with_votes_of
from sentivote.reviews import Source
from sentivote.sentiment import NO_LABEL, Codes, Floats, Mask, Status
from sentivote.settings import Settings, checked
from sentivote.store.ledger import Ledger, now
from sentivote.store.snapshot import FORECAST_COLUMNS, Snapshot, evidence_columns
from sentivote.store.workspace import Workspace
from sentivote.votes import FAILED, NOT_ASKED, Evidence

MAJORITY = "majority"


def new_consensus(settings: Settings) -> Consensus:
    return make_consensus(settings.consensus, settings.options, settings.seed, settings.max_error)


def usable_gold(gold: Source | None, settings: Settings, notes: list[str]) -> Source | None:
    """The gold given, or else that of the settings; none, with a note, for the majority vote."""
    gold = settings.gold if gold is None else gold
    if gold is not None and settings.consensus == MAJORITY:
        notes.append("--gold was not used: the majority vote has nothing to learn.")
        return None
    return gold


def fit_on(sample: Evidence, gold: Evidence, settings: Settings) -> Consensus:
    return new_consensus(settings).fit(sample, gold if len(gold) else None)


def fit_consensus(
    evidence: Evidence, sample: Mask, settings: Settings, counted: Mask | None = None
) -> Consensus:
    """Fit to the random, distinct rows of `sample`, and to the `counted` rows that have gold."""
    has_gold = evidence.gold >= 0 if counted is None else counted & (evidence.gold >= 0)
    return fit_on(evidence if sample.all() else evidence.take(sample), evidence.take(has_gold), settings)


def settings_of(snapshot: Snapshot) -> Settings:
    return checked(Settings, snapshot.manifest["settings"], f"snapshot {snapshot.name}")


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
    consensus = _fit(rows, evidence, settings)
    forecast = _forecast(rows, evidence)
    verdict = with_gold(_verdict(consensus, evidence, forecast), evidence.gold)
    labels = label_columns(evidence, verdict)
    by_person = evidence.gold >= 0
    if by_person.any() or "fitted" in rows:
        labels["fitted"] = by_person | rows.get("fitted", False)
    decided_by = pd.Categorical.from_codes(
        np.select([by_person, ~np.isnan(forecast[:, 0])], [2, 1], 0), ["panel", "forecast", "person"]
    )
    table = pd.concat([rows[["id", "text", "rating"]], labels], axis=1)
    table = pd.concat([table, rows.drop(columns=table.columns, errors="ignore")], axis=1)
    table = table.assign(_decided_by=decided_by, **evidence_columns(evidence))

    summary = manifest["summary"] | summarise(evidence, verdict, rows["_sampled"].to_numpy(bool))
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
    made = {"created": now(), "sentivote": __version__, "consensus": described, "summary": summary}
    return Snapshot.publish(path, table, manifest | made)


def resettle(workspace: Workspace, ledger: Ledger) -> Snapshot:
    """A new snapshot from the latest one and the ledger's corrections. Asks nothing."""
    latest = workspace.snapshot()
    rows = with_corrections(latest.table, ledger)
    evidence = replace(latest.evidence(), gold=rows["_gold"].to_numpy(np.int8))
    return settle(workspace, rows, evidence, latest.manifest)


def verdict_given(snapshot: Snapshot, gold: Codes, rows: Mask) -> Verdict:
    """What the votes would say of these rows, had the consensus been fitted with this gold."""
    evidence = replace(snapshot.evidence(), gold=gold)
    consensus = _fit(snapshot.table, evidence, settings_of(snapshot))
    return _verdict(consensus, evidence.take(rows), _forecast(snapshot.table, evidence)[rows])


def _fit(rows: pd.DataFrame, evidence: Evidence, settings: Settings) -> Consensus:
    sample = rows["_sampled"].to_numpy(bool)
    if not sample.any():
        sample = (evidence.labels != NOT_ASKED).any(axis=1)
    return fit_consensus(evidence, sample, settings, rows["_counted"].to_numpy(bool))


def _forecast(rows: pd.DataFrame, evidence: Evidence) -> Floats:
    """Where every vote is known, from this run or an earlier one, no forecast is needed."""
    return np.where(evidence.fully_answered[:, None], np.nan, rows[FORECAST_COLUMNS].to_numpy(np.float64))


def _verdict(consensus: Consensus, evidence: Evidence, forecast: Floats) -> Verdict:
    verdict = consensus.judge(
        evidence, np.where(np.isnan(forecast), consensus.predict_proba(evidence), forecast)
    )
    no_text = np.asarray(evidence.texts == "")
    status = verdict.status.copy()
    status[(evidence.labels == FAILED).any(axis=1)] = Status.PENDING.value
    status[no_text] = Status.NO_TEXT.value
    return Verdict(
        np.where(no_text, NO_LABEL, verdict.labels).astype(np.int8),
        np.where(no_text[:, None], np.nan, verdict.probabilities),
        status,
    )


def _share_changed_without(
    name: str, consensus: Consensus, evidence: Evidence, rows: pd.DataFrame
) -> float | None:
    """Among the random, fully voted rows."""
    sample = evidence.take(rows["_sampled"].to_numpy(bool) & evidence.fully_answered)
    if not len(sample):
        return None
    without = with_votes_of(sample, [at for at, one in enumerate(sample.ballots) if one.voter.name != name])
    return float((consensus.decide(sample).labels != consensus.decide(without).labels).mean())
