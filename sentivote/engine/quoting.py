"""What a run would send and cost. Sends nothing and writes nothing."""

from contextlib import suppress

from sentivote.engine.inputs import Inputs
from sentivote.engine.vote_table import VoteTable
from sentivote.errors import InputError
from sentivote.planning.plan import asks_everything, pilot_rows, plan
from sentivote.planning.problem import Outcome, Problem
from sentivote.settings import Settings
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead, LabelerQuote, Quote

# Of the texts past the pilot, before a workspace has a run to go by. From the recorded services' benchmark.
_USUAL_SHARE_ASKED = 0.35


def quote_of(inputs: Inputs) -> Quote:
    with Workspace(inputs.settings.workspace).ledger() as ledger:
        votes = VoteTable(inputs.staged(ledger), inputs.panel, inputs.settings, ledger)
    return {**price(votes, inputs.settings, inputs.request["layout"]), "notes": inputs.reviews.notes}


def price(votes: VoteTable, settings: Settings, layout: ColumnsRead) -> Quote:
    """The ceiling (every missing vote) and the likely cost, by labeler and in all."""
    problem, workspace = votes.problem(settings), Workspace(settings.workspace)
    everything = asks_everything(problem)
    rows = problem.order if everything or _would_ask(votes, problem) else problem.order[:0]
    audit = None
    with suppress(InputError):  # no snapshot yet, or a damaged one
        audit = workspace.snapshot().manifest["summary"]["audit"]
    shares = audit["share_asked"] if audit else {}
    lines = []
    for voter, column in enumerate(votes.columns):
        texts = votes.missing(rows, [voter]).get(column, rows[:0])
        units = int(column.units[texts].sum())
        ceiling = likely = units * column.labeler.usd_per_unit
        if len(rows) and not everything:
            pilot = votes.prices(pilot_rows(problem), [voter]).sum()
            likely = pilot + (ceiling - pilot) * shares.get(column.name, _USUAL_SHARE_ASKED)
        lines.append(
            LabelerQuote(
                labeler=column.name,
                texts=len(texts),
                units=units,
                unit=column.labeler.unit,
                cost_usd=round(ceiling, 9),
                likely_cost_usd=round(float(likely), 9),
            )
        )
    return Quote(
        rows=len(votes.corpus.table),
        texts=len(votes.corpus.keys),
        asked={line["labeler"]: line["texts"] for line in lines},
        cost_usd=round(sum(line["cost_usd"] for line in lines), 9),
        likely_cost_usd=round(sum(line["likely_cost_usd"] for line in lines), 9),
        labelers=lines,
        layout=layout,
        notes=[],
    )


def _would_ask(votes: VoteTable, problem: Problem) -> bool:
    """Follows the plan for as long as the ledger has the answers."""
    steps = plan(problem, votes, Outcome.blank(len(problem.order)))
    return any(votes.missing(step.rows, step.voters) for step in steps)
