"""What a run would send and cost. Sends nothing and writes nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sentivote.jobs.asking import gather_votes, problem_of
from sentivote.jobs.poll import KnownVotes
from sentivote.labelers.base import Service
from sentivote.planning.plan import asks_everything, pilot_rows
from sentivote.planning.problem import Indices
from sentivote.settings import Settings
from sentivote.store.workspace import Workspace

# Of the texts past the pilot, before a workspace has a run to go by. From the recorded services' benchmark.
_USUAL_SHARE_ASKED = 0.35


class _WouldAskError(Exception):
    pass


class _DryPoll:
    """Lets the planner run for as long as the ledger has the answers."""

    def __init__(self, known: KnownVotes) -> None:
        self._known = known
        self.evidence, self.prices, self.owe = known.evidence, known.prices, known.owe

    def ask(self, rows: Indices, voters: Sequence[int]) -> None:
        if any(len(self._known.missing(rows, self._known.seats[voter])) for voter in voters):
            raise _WouldAskError

    def money_left(self) -> float:
        return np.inf


def price_run(known: KnownVotes, settings: Settings) -> dict[str, Any]:
    """The ceiling (every missing vote) and the likely cost, by labeler and in all."""
    problem = problem_of(known, settings)
    everything = asks_everything(problem)
    would_ask = everything or _would_ask(known, settings)
    shares = _shares_asked_last_time(Workspace(settings.workspace))
    lines: list[dict[str, Any]] = []
    for voter, seat in enumerate(known.seats):
        texts = known.missing(problem.order if would_ask else problem.order[:0], seat)
        units = int(seat.units[texts].sum())
        ceiling = likely = units * seat.usd_per_unit
        if would_ask and not everything:
            pilot = known.prices(pilot_rows(problem), [voter]).sum()
            likely = pilot + (ceiling - pilot) * shares.get(seat.name, _USUAL_SHARE_ASKED)
        lines.append(
            {
                "labeler": seat.name,
                "texts": len(texts),
                "units": units,
                "unit": seat.labeler.unit if isinstance(seat.labeler, Service) else None,
                "cost_usd": round(ceiling, 9),
                "likely_cost_usd": round(float(likely), 9),
            }
        )
    return {
        "rows": len(known.corpus.table),
        "texts": len(known.corpus.keys),
        "asked": {line["labeler"]: line["texts"] for line in lines},
        "cost_usd": round(sum(line["cost_usd"] for line in lines), 9),
        "likely_cost_usd": round(sum(line["likely_cost_usd"] for line in lines), 9),
        "labelers": lines,
    }


def _would_ask(known: KnownVotes, settings: Settings) -> bool:
    try:
        gather_votes(known, _DryPoll(known), settings)
    except _WouldAskError:
        return True
    return False


def _shares_asked_last_time(workspace: Workspace) -> dict[str, float]:
    if not workspace.snapshot_paths():
        return {}
    audit = workspace.snapshot().manifest["summary"].get("audit")
    return dict(audit["share_asked"]) if audit else {}
