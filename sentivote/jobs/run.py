"""One labeling run: checked and priced when it is made, then carried out."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from sentivote.engine.student import StudentVoter
from sentivote.errors import InputError
from sentivote.files import published
from sentivote.jobs.asking import gather_votes
from sentivote.jobs.batches import Dispatch
from sentivote.jobs.corpus import Corpus
from sentivote.jobs.panel import Panel
from sentivote.jobs.poll import KnownVotes, LivePoll
from sentivote.jobs.quoting import price_run
from sentivote.jobs.seat import OTHER_LANGUAGE
from sentivote.jobs.settling import new_consensus, settle, with_corrections
from sentivote.labelers.base import Service
from sentivote.planning.problem import Outcome
from sentivote.sentiment import Status
from sentivote.settings import Settings
from sentivote.store import runs
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import FORECAST_COLUMNS, Snapshot
from sentivote.store.spending import Purse, money_allowed, spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.votes import ABSTAINED, FAILED, NOT_ASKED

# Shown a quote, says whether its ceiling may be spent.
Confirm = Callable[[dict[str, Any]], bool]
# Carries a run out: the flows give it their way of answering batches.
Execute = Callable[["LabelingRun"], Snapshot]


class LabelingRun:
    """`table` holds the staged reviews, and `description` their inputs and layout."""

    def __init__(
        self,
        table: pd.DataFrame,
        description: dict[str, Any],
        panel: Panel,
        settings: Settings,
        ledger: Ledger,
    ) -> None:
        self.settings, self.description = settings, description
        self._table, self._panel, self._ledger = table, panel, ledger
        self._workspace = Workspace(settings.workspace)
        self.known = KnownVotes(Corpus.of(with_corrections(table, ledger)), panel, ledger)
        if new_consensus(settings).needs_gold and not (self.known.gold >= 0).any():
            raise InputError(
                f"--consensus {settings.consensus} learns from people's labels. Pass --gold FILE."
            )

    def begin(self, replaced: list[runs.Run], confirm: Confirm | None) -> None:
        """Check keys and permission to spend, then record the run so that `retry` can find it.

        It takes the place of the open runs in `replaced`. Going on with a killed one keeps its spending
        under the same cap.
        """
        for seat in self.known.seats:
            if seat.unasked().any():
                seat.labeler.check_ready()
        resumed = max((run.id for run in replaced if run.state == runs.State.UNFINISHED), default=None)
        self._spent_before = spent_by_run(self._ledger, resumed)
        self._allowed = self._money(resumed, confirm)
        request = self.description | {"settings": self._stored_settings()}
        with self._ledger.transaction():
            self.id = runs.begin_run(self._ledger, request, replaced, resumed)
            with published(self._workspace.staged_reviews(self.id)) as draft:
                self._table.to_parquet(draft, index=False)

    def _money(self, resumed: int | None, confirm: Confirm | None) -> float:
        budget, monthly_budget = self.settings.budget, self.settings.monthly_budget
        if budget is not None or monthly_budget is not None:
            return money_allowed(self._ledger, resumed, budget, monthly_budget)
        if not any(seat.usd_per_unit for seat in self.known.seats):
            return 0.0
        quote = price_run(self.known, self.settings)
        if quote["cost_usd"] and not (confirm and confirm(quote)):
            raise InputError(
                f"This run would send reviews to paid services, for up to ${quote['cost_usd']:,.4f} (likely "
                f"${quote['likely_cost_usd']:,.4f}). Nothing was sent. Pass --budget USD to allow it."
            )
        return float(quote["cost_usd"])

    def _stored_settings(self) -> dict[str, Any]:
        """Enough to repeat the run. Leave to spend, and where to run, are given afresh each time."""
        fleeting = {"workspace", "budget", "monthly_budget", "dask", "without", "gold", "student"}
        return self.settings.model_dump(mode="json", exclude=fleeting) | {"labelers": list(self._panel)}

    def carry_out(self, dispatch: Dispatch) -> Snapshot:
        poll = LivePoll(self.known, self._ledger, Purse(self._ledger, self.id, self._allowed), dispatch)
        outcome = gather_votes(self.known, poll, self.settings)

        corpus = self.known.corpus
        sampled = np.zeros(len(corpus.table), bool)
        sampled[corpus.row_of_case[outcome.sampled]] = True
        forecast = dict(zip(FORECAST_COLUMNS, corpus.by_row(outcome.forecast, np.nan).T, strict=True))
        rows = corpus.table.assign(_sampled=sampled & corpus.table["_counted"], **forecast)
        students = [labeler for labeler in self._panel.values() if isinstance(labeler, StudentVoter)]
        if students:
            rows["fitted"] = np.any([student.saw(rows["_key"].tolist()) for student in students], axis=0)
        manifest = {
            "inputs": self.description["inputs"],
            "layout": self.description["layout"],
            "settings": self._stored_settings(),
            "labelers": self._described_labelers(),
            "summary": self._summary(poll, outcome),
        }
        snapshot = settle(self._workspace, rows, self.known.evidence_by_row(), manifest)

        summary = snapshot.manifest["summary"]
        runs.end_run(
            self._ledger, self.id, snapshot.name, Status.PENDING in summary["status"], summary["failures"]
        )
        still_needed = {self._workspace.staged_reviews(run.id) for run in runs.open_runs(self._ledger)}
        for path in set(self._workspace.all_staged_reviews()) - still_needed:
            path.unlink()
        return snapshot

    def _described_labelers(self) -> list[dict[str, Any]]:
        return [
            {
                "spec": spec,
                "fingerprint": labeler.fingerprint,
                "voter": asdict(labeler.voter),
                "remote": isinstance(labeler, Service),
                "simulated": labeler.simulated,
            }
            for spec, labeler in self._panel.items()
        ]

    def _summary(self, poll: LivePoll, outcome: Outcome) -> dict[str, Any]:
        seats, corpus = self.known.seats, self.known.corpus
        text_of_row = corpus.text_of_case[corpus.case_of_row[corpus.case_of_row >= 0]]
        abstained = {seat.name: seat.reasons(ABSTAINED, text_of_row) for seat in seats}
        notes = []
        if self._spent_before:
            notes.append(f"This run had spent ${self._spent_before:,.4f} before it was interrupted.")
        if outcome.short_of_money:
            notes.append(
                f"The budget left {outcome.short_of_money:,} doubtful texts without a further vote. "
                "The same 'label' command with more budget buys them."
            )
        return {
            "run": self.id,
            "layout": self.description["layout"],
            "texts": len(corpus.keys),
            "languages": corpus.languages[text_of_row].value_counts().sort_values(ascending=False).to_dict(),
            "asked": {seat.name: seat.asked for seat in seats},
            "cost_usd": round(sum(map(poll.spent_on, seats)), 9),
            "abstained": {name: dict(reasons) for name, reasons in abstained.items() if reasons},
            "other_language": {
                name: count[OTHER_LANGUAGE] for name, count in abstained.items() if count[OTHER_LANGUAGE]
            },
            "cut": {seat.name: seat.texts_cut for seat in seats if seat.texts_cut},
            "failures": [
                {"labeler": seat.name, "reason": reason, "texts": count}
                for seat in seats
                for reason, count in seat.reasons(FAILED).most_common()
            ],
            "services": [
                {"labeler": seat.name, "asked": seat.asked, "cost_usd": poll.spent_on(seat)}
                for seat in seats
                if isinstance(seat.labeler, Service)
            ],
            "simulated": [seat.name for seat in seats if seat.labeler.simulated],
            "audit": self._audit(outcome),
            "notes": notes,
        }

    def _audit(self, outcome: Outcome) -> dict[str, Any] | None:
        """None where every labeler was asked about everything."""
        rest = np.flatnonzero(~outcome.sampled)
        asked = self.known.evidence(rest).labels != NOT_ASKED
        if asked.all():
            return None
        return {
            "rows": outcome.audit.rows,
            "share_differing": outcome.share_differing,
            "tightened": outcome.audit.tightened,
            "share_asked": {
                seat.name: float(asked[:, at].mean()) for at, seat in enumerate(self.known.seats)
            },
        }
