"""Carries out a staged run: follows the plan, and publishes a snapshot."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from sentivote.engine.asking import ask
from sentivote.engine.budget import RunBudget, money_allowed
from sentivote.engine.executor import Executor
from sentivote.engine.inputs import make_panel
from sentivote.engine.snapshots import publish
from sentivote.engine.starting import settings_of_run, vote_table
from sentivote.engine.vote_table import OTHER_LANGUAGE, VoteTable
from sentivote.planning.plan import plan
from sentivote.planning.problem import GiveUp, Outcome
from sentivote.settings import Settings
from sentivote.store import runs
from sentivote.store.ledger import CUT
from sentivote.store.snapshot import FORECAST_COLUMNS, PanelEntry
from sentivote.store.spending import spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.summaries import AuditSummary, Failures, LabelSummary, RunFacts, ServiceCost
from sentivote.votes import ABSTAINED, FAILED, NOT_ASKED


def carry_out(number: int, given: Settings, executor: Executor) -> LabelSummary:
    """The caller holds the workspace's lock. `given` has the workspace and the budgets."""
    workspace = Workspace(given.workspace)
    with workspace.ledger() as ledger:
        (run,) = (run for run in runs.open_runs(ledger) if run.id == number)
        settings = settings_of_run(run, given)
        panel = make_panel(settings)
        votes = vote_table(workspace.read_staged(run.id), run.request, settings, panel, ledger)
        spent_before = spent_by_run(ledger, *run.sharing_a_budget)
        budget = RunBudget(ledger, run.id, money_allowed(ledger, run, settings, panel.values()))
        votes.money_left = budget.left

        outcome = Outcome.blank(len(votes.gold))
        for step in plan(votes.problem(settings), votes, outcome):
            if isinstance(step, GiveUp):
                votes.give_up(step)
            else:
                ask(step, votes, ledger, budget, executor)

        costs = {
            one.voter.name: budget.spent(ledger.labeler_id(one.fingerprint) or 0) for one in panel.values()
        }
        facts = _facts(run, votes, outcome, costs)
        if spent_before:
            facts["notes"].insert(0, f"This run had spent ${spent_before:,.4f} before it was interrupted.")
        if overrun := budget.overrun():
            facts["notes"].append(
                f"A service billed more than its limit, and passed the budget by ${overrun:,.4f}."
            )
        labelers = [
            PanelEntry(
                spec=spec,
                fingerprint=one.fingerprint,
                voter=asdict(one.voter),
                remote=one.remote,
                simulated=one.simulated,
            )
            for spec, one in panel.items()
        ]
        snapshot = publish(
            workspace, _rows(votes, outcome), votes.evidence_by_row(), run.request, labelers, facts
        )
    return snapshot.manifest["summary"]


def _rows(votes: VoteTable, outcome: Outcome) -> pd.DataFrame:
    """The staged reviews, with what the plan and any student on the panel know of them."""
    corpus = votes.corpus
    sampled = np.zeros(len(corpus.table), bool)
    sampled[corpus.row_of_case[outcome.sampled]] = True
    forecast = dict(zip(FORECAST_COLUMNS, corpus.by_row(outcome.forecast, np.nan).T, strict=True))
    rows = corpus.table.assign(_sampled=sampled & corpus.table["_counted"], **forecast)
    keys = rows["_key"].tolist()
    if seen := [saw for column in votes.columns if (saw := column.labeler.saw(keys)) is not None]:
        rows["fitted"] = np.any(seen, axis=0)
    return rows


def _facts(run: runs.Run, votes: VoteTable, outcome: Outcome, costs: dict[str, float]) -> RunFacts:
    columns, corpus = votes.columns, votes.corpus
    text_of_row = corpus.text_of_case[corpus.case_of_row[corpus.case_of_row >= 0]]
    abstained = {one.name: one.reasons(ABSTAINED, text_of_row) for one in columns}
    short_of_money = (
        f"The budget left {outcome.short_of_money:,} doubtful texts without a further vote. "
        "The same 'label' command with more budget buys them."
    )
    return RunFacts(
        run=run.id,
        layout=run.request["layout"],
        texts=len(corpus.keys),
        languages=corpus.languages[text_of_row].value_counts().sort_values(ascending=False).to_dict(),
        asked={one.name: one.asked for one in columns},
        cost_usd=round(sum(costs.values()), 9),
        abstained={name: dict(reasons) for name, reasons in abstained.items() if reasons},
        other_language={
            name: rows for name, reasons in abstained.items() if (rows := reasons[OTHER_LANGUAGE])
        },
        cut={one.name: texts for one in columns if (texts := int((one.notes == CUT).sum()))},
        failures=[
            Failures(labeler=one.name, reason=reason, texts=count)
            for one in columns
            for reason, count in one.reasons(FAILED).most_common()
        ],
        services=[
            ServiceCost(labeler=one.name, asked=one.asked, cost_usd=costs[one.name], labels_changed=None)
            for one in columns
            if one.labeler.remote
        ],
        simulated=[one.name for one in columns if one.labeler.simulated],
        audit=_audit(votes, outcome),
        notes=[short_of_money] if outcome.short_of_money else [],
    )


def _audit(votes: VoteTable, outcome: Outcome) -> AuditSummary | None:
    """None where every labeler was asked about everything."""
    asked = votes.evidence(np.flatnonzero(~outcome.sampled)).labels != NOT_ASKED
    if asked.all():
        return None
    return AuditSummary(
        rows=outcome.audit.rows,
        share_differing=outcome.share_differing,
        tightened=outcome.audit.tightened,
        share_asked={one.name: float(asked[:, at].mean()) for at, one in enumerate(votes.columns)},
    )
