"""Runs about to begin, new or taken up again: checked, priced, and then staged in the workspace."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from sentivote.consensus.labels import new_consensus
from sentivote.engine.inputs import NEVER_STORED, Inputs, Panel, make_panel, names_of, stored_settings
from sentivote.engine.quoting import price
from sentivote.engine.vote_table import VoteTable
from sentivote.errors import InputError, RunRefused, SentivoteError
from sentivote.files import published
from sentivote.identity import other_keys
from sentivote.settings import Settings, checked
from sentivote.store import runs
from sentivote.store.ledger import Ledger
from sentivote.store.spending import spent_by_run
from sentivote.store.workspace import Workspace
from sentivote.summaries import LabelSummary, Quote

Confirm = Callable[[Quote], bool]

# Not all, since a newer export may have edited or dropped a few reviews.
_SHARE_THAT_COVERS_A_RUN = 0.9


@dataclass
class NewRun:
    """It takes the place of the open runs in `replaced`."""

    ledger: Ledger
    staged: pd.DataFrame
    request: runs.Request
    settings: Settings
    panel: Panel
    replaced: list[runs.Run]
    approved_usd: float = 0  # the quote that the user agreed to, for want of a budget

    def check(self, confirm: Confirm | None = None) -> None:
        """Raise InputError unless it can be carried out, and a budget or `confirm` allows what it costs."""
        settings = self.settings
        votes = vote_table(self.staged, self.request, settings, self.panel, self.ledger)
        if new_consensus(settings).needs_gold and not (votes.gold >= 0).any():
            raise InputError(
                f"--consensus {settings.consensus} learns from people's labels. Pass --gold FILE."
            )
        for column in votes.columns:
            if column.unasked().any():
                column.labeler.check_ready()
        is_paid = any(labeler.usd_per_unit for labeler in self.panel.values())
        if not is_paid or settings.budget is not None or settings.monthly_budget is not None:
            return
        quote = price(votes, settings, self.request["layout"])
        if quote["cost_usd"] and not (confirm and confirm(quote)):
            raise InputError(
                f"This run would send reviews to paid services, for up to ${quote['cost_usd']:,.4f} (likely "
                f"${quote['likely_cost_usd']:,.4f}). Nothing was sent. Pass --budget USD to allow it."
            )
        self.approved_usd = quote["cost_usd"]

    def begin(self) -> runs.Run:
        """Record the run and its reviews, so that a flow or `retry` can find them."""
        with self.ledger.transaction():
            run = runs.begin_run(self.ledger, self.request, self.replaced)
            with published(Workspace(self.settings.workspace).staged_reviews(run.id)) as draft:
                self.staged.to_parquet(draft, index=False)
        self.staged = pd.DataFrame()  # the flow reads its own copy
        if self.approved_usd:
            budget = self.approved_usd + spent_by_run(self.ledger, *run.sharing_a_budget)
            self.settings = self.settings.model_copy(update={"budget": budget})
        return run


def see_through(
    workspace: Workspace,
    ledger: Ledger,
    begun: list[runs.Run],
    carry_out: Callable[[runs.Run], LabelSummary],
    deliver: Callable[[list[LabelSummary]], pd.DataFrame],
) -> pd.DataFrame:
    """Carry the runs out, deliver the output, and only then end them. One that fails holds up no other.

    Until they end they count as killed, so the same command goes on under the same budget.
    """
    done = []
    errors: list[SentivoteError] = []
    for run in begun:
        try:
            done.append((run, carry_out(run)))
        except RunRefused as error:
            runs.save_run(ledger, replace(run, state=runs.State.REFUSED))
            left_out = f"Run {run.id} is left out of 'retry'; run 'label' on its reviews again."
            errors.append(InputError(f"{error} {left_out}", cells=error.cells))
        except SentivoteError as error:
            errors.append(error)
    try:
        if errors and not done:
            raise errors[0]
        output = deliver([summary for _, summary in done])
        with ledger.transaction():
            for run, summary in done:
                runs.end_run(ledger, run, summary)
        workspace.drop_spare_reviews(ledger)
        if errors:
            others = f"{len(done):,} of the {len(begun):,} runs were retried, and their output delivered."
            raise SentivoteError(f"{errors[0]} {others}", cells=errors[0].cells)
        return output
    except SentivoteError as error:
        if not (spent := spent_by_run(ledger, *{one for run in begun for one in run.sharing_a_budget})):
            raise
        raise SentivoteError(
            f"{error} The votes bought for ${spent:,.4f} are stored. Those of a run that did not end count "
            "against the budget when you run it again.",
            cells=error.cells,
        ) from None


def vote_table(
    staged: pd.DataFrame, request: runs.Request, settings: Settings, panel: Panel, ledger: Ledger
) -> VoteTable:
    """A retry may ask only about the texts that were pending."""
    votes = VoteTable(staged, panel, settings, ledger)
    with suppress(InputError):  # its snapshot is damaged or gone
        if "retry_of" in request:
            snapshot = Workspace(settings.workspace).snapshot(request["retry_of"])
            # With another panel, the other rows may need votes too.
            then = [one["fingerprint"] for one in snapshot.manifest["labelers"]]
            if then == [one.fingerprint for one in panel.values()]:
                votes.askable = votes.corpus.keys.isin(snapshot.pending_keys())
    return votes


def settings_of_run(run: runs.Run, given: Settings) -> Settings:
    """The run's own, with those that are given afresh."""
    return checked(
        Settings, run.request["settings"] | given.model_dump(include=NEVER_STORED), f"run {run.id}"
    )


def new_run(inputs: Inputs, ledger: Ledger) -> NewRun:
    """It replaces the open runs that it leaves nothing to do, and shares the budget of an unended one.

    They are found by their reviews, since next month's file often has this month's name.
    """
    workspace, staged = Workspace(inputs.settings.workspace), inputs.staged(ledger)
    keys = pd.concat([staged["_key"], other_keys(staged, "_former_keys")])
    earlier_runs = runs.all_runs(ledger)
    paid_up = {number for run in earlier_runs if run.snapshot for number in run.sharing_a_budget}
    continues, replaced = set(), []
    for earlier in runs.open_runs(ledger):
        held = wanted = keys[:0]
        if workspace.staged_reviews(earlier.id).is_file():
            held = wanted = workspace.read_staged(earlier.id, ["_key"])["_key"].drop_duplicates()
        if held.isin(keys).sum() < _SHARE_THAT_COVERS_A_RUN * len(held):
            continue
        if earlier.state != runs.State.PENDING and earlier.id not in paid_up:
            continues |= earlier.sharing_a_budget
        if len(held) and (snapshot := earlier.snapshot or earlier.request.get("retry_of")):
            with suppress(InputError):
                wanted = workspace.snapshot(snapshot).pending_keys()
        if wanted.isin(keys).all():
            replaced.append(earlier)

    request = inputs.request.copy()
    sequences = [run.request.get("sequence", 0) + 1 for run in earlier_runs]
    request["sequence"] = max([int(workspace.next_snapshot_path().name), *sequences])
    request["continues"], request["destinations"] = sorted(continues), _destinations(inputs.panel)
    return NewRun(ledger, staged, request, inputs.settings, inputs.panel, replaced)


def runs_to_retry(given: Settings, ledger: Ledger) -> list[NewRun]:
    """One for each open run that was not refused. The `options` of `given` outrank each run's own."""
    retries, unknown = [], set(given.without)
    for earlier in runs.open_runs(ledger):
        if earlier.state == runs.State.REFUSED:
            continue
        own = settings_of_run(earlier, given)
        panel = make_panel(own)
        without = names_of(panel).intersection(given.without)
        unknown -= without
        settings = own.overridden_by(Settings(options=given.options, without=tuple(without)))
        kept = make_panel(settings)
        _check_destinations(earlier, {spec: panel[spec] for spec in kept}, given, ledger)
        panel, request = kept, earlier.request.copy()
        request["settings"], request["destinations"] = stored_settings(settings, panel), _destinations(panel)
        if earlier.snapshot:
            request["retry_of"], request["continues"] = earlier.snapshot, []
        staged = Workspace(given.workspace).read_staged(earlier.id)
        retries.append(NewRun(ledger, staged, request, settings, panel, [earlier]))
    for name in unknown:
        raise InputError(
            f"--without {name}: it is not on the panel of any run with rows pending. See 'sentivote status'."
        )
    return sorted(retries, key=lambda new: new.request.get("sequence", 0))


def _destinations(panel: Panel) -> dict[str, str]:
    """An emulator has another port each time."""
    return {
        spec: "an emulator" if one.simulated else one.destination for spec, one in panel.items() if one.remote
    }


def _check_destinations(run: runs.Run, panel: Panel, given: Settings, ledger: Ledger) -> None:
    """An environment variable may have changed since the run, and must not send its texts elsewhere."""
    for spec, now in _destinations(panel).items():
        if "destinations" in run.request:
            unchanged = run.request["destinations"].get(spec) == now
        elif run.snapshot:  # release 0.1.0 recorded only fingerprints
            labelers = Workspace(given.workspace).snapshot(run.snapshot).manifest["labelers"]
            unchanged = any(one["fingerprint"] == panel[spec].fingerprint for one in labelers)
        else:
            unchanged = ledger.labeler_id(panel[spec].fingerprint) is not None
        if not unchanged:
            raise InputError(
                f"'{spec}' now sends to {now or 'its vendor'}, and run {run.id} sent its texts elsewhere. "
                "Nothing was sent. Set its endpoint as it was, or run 'sentivote label' to send them there."
            )
