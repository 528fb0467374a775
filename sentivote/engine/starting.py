"""Runs about to begin, new or taken up again: checked, priced, and then staged in the workspace."""

from dataclasses import dataclass, field

import pandas as pd

from sentivote.consensus.labels import new_consensus
from sentivote.engine.inputs import FLEETING, Inputs, Panel, make_panel, names_of, stored_settings
from sentivote.engine.quoting import price
from sentivote.engine.vote_table import VoteTable
from sentivote.errors import InputError
from sentivote.files import published
from sentivote.settings import Settings, checked
from sentivote.store import runs
from sentivote.store.ledger import Ledger
from sentivote.store.spending import spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.summaries import Quote

# Not all, since a newer export may have edited or dropped a few reviews.
_SHARE_THAT_COVERS_A_RUN = 0.9


@dataclass
class NewRun:
    """It takes the place of the open runs in `replaced`, and goes on with a killed one under the same cap."""

    ledger: Ledger
    staged: pd.DataFrame
    request: runs.Request
    settings: Settings
    panel: Panel
    replaced: list[runs.Run] = field(default_factory=list)

    def check(self) -> Quote | None:
        """Raise InputError unless it can be carried out. Returns its quote if it needs leave to spend."""
        settings, votes = (
            self.settings,
            vote_table(self.staged, self.request, self.settings, self.panel, self.ledger),
        )
        if new_consensus(settings).needs_gold and not (votes.gold >= 0).any():
            raise InputError(
                f"--consensus {settings.consensus} learns from people's labels. Pass --gold FILE."
            )
        for column in votes.columns:
            if column.unasked().any():
                column.labeler.check_ready()
        is_paid = any(labeler.usd_per_unit for labeler in self.panel.values())
        if not is_paid or settings.budget is not None or settings.monthly_budget is not None:
            return None
        quote = price(votes, settings, self.request["layout"])
        return quote if quote["cost_usd"] else None

    def begin(self, quote: Quote | None, approved: bool = False) -> int:
        """Record the run and its reviews, so that a flow or `retry` can find them. Returns its number."""
        resumed = max((run.id for run in self.replaced if run.state == runs.State.UNFINISHED), default=None)
        if quote and not approved:
            raise InputError(
                f"This run would send reviews to paid services, for up to ${quote['cost_usd']:,.4f} (likely "
                f"${quote['likely_cost_usd']:,.4f}). Nothing was sent. Pass --budget USD to allow it."
            )
        if quote:
            budget = quote["cost_usd"] + spent_by_run(self.ledger, resumed)
            self.settings = self.settings.model_copy(update={"budget": budget})
        with self.ledger.transaction():
            run = runs.begin_run(self.ledger, self.request, self.replaced, resumed)
            with published(Workspace(self.settings.workspace).staged_reviews(run)) as draft:
                self.staged.to_parquet(draft, index=False)
        self.staged = pd.DataFrame()  # the flow reads its own copy
        return run


def vote_table(
    staged: pd.DataFrame, request: runs.Request, settings: Settings, panel: Panel, ledger: Ledger
) -> VoteTable:
    """A retry may ask only about the texts that were pending."""
    votes = VoteTable(staged, panel, ledger)
    if "retry_of" in request:
        snapshot = Workspace(settings.workspace).snapshot(request["retry_of"])
        # With another panel, the other rows may need votes too.
        if [one["fingerprint"] for one in snapshot.manifest["labelers"]] == [
            one.fingerprint for one in panel.values()
        ]:
            votes.askable = votes.corpus.keys.isin(snapshot.pending_keys())
    return votes


def settings_of_run(run: runs.Run, given: Settings) -> Settings:
    """The run's own, with those that are given afresh."""
    return checked(Settings, run.request["settings"] | given.model_dump(include=FLEETING), f"run {run.id}")


def new_run(inputs: Inputs, ledger: Ledger) -> NewRun:
    """It replaces runs by their reviews, since next month's file often has this month's name."""
    workspace, staged = Workspace(inputs.settings.workspace), inputs.staged(ledger)

    def covered(earlier: runs.Run) -> bool:
        if not workspace.staged_reviews(earlier.id).is_file():
            return True
        held = workspace.read_staged(earlier.id, ["_key"])["_key"].drop_duplicates().isin(staged["_key"])
        return bool(held.sum() >= _SHARE_THAT_COVERS_A_RUN * len(held))

    replaced = list(filter(covered, runs.open_runs(ledger)))
    return NewRun(ledger, staged, inputs.request, inputs.settings, inputs.panel, replaced)


def runs_to_retry(given: Settings, ledger: Ledger) -> list[NewRun]:
    """One for each open run. The `options` of `given` outrank each run's own."""
    retries, unknown = [], set(given.without)
    for earlier in runs.open_runs(ledger):
        settings = settings_of_run(earlier, given).overridden_by(Settings(options=given.options))
        without = names_of(make_panel(settings)).intersection(given.without)
        unknown -= without
        panel = make_panel(settings.model_copy(update={"without": tuple(without)}))
        request = earlier.request.copy()
        request["settings"] = stored_settings(settings, panel)
        if earlier.snapshot:
            request["retry_of"] = earlier.snapshot
        staged = Workspace(given.workspace).read_staged(earlier.id)
        retries.append(NewRun(ledger, staged, request, settings, panel, [earlier]))
    for name in unknown:
        raise InputError(
            f"--without {name}: it is not on the panel of any run with rows pending. See 'sentivote status'."
        )
    return retries
