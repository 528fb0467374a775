"""Money is set aside in the ledger before a request is sent, so that no crash escapes the budget."""

import itertools
from collections import Counter
from collections.abc import Iterable

from sentivote.labelers.base import Labeler
from sentivote.settings import Settings
from sentivote.store.ledger import AskedAs, Ledger
from sentivote.store.runs import Run
from sentivote.store.spending import NANO, book, spent_by_run, spent_this_month, this_month
from sentivote.votes import Answer

_ABSURD = 100_000  # times the reservation


def money_allowed(ledger: Ledger, run: Run, settings: Settings, labelers: Iterable[Labeler]) -> float:
    """What `run` may still spend: nothing without a budget. Emulators have a monthly cap of their own."""
    limits = []
    if settings.budget is not None:
        limits.append(settings.budget - spent_by_run(ledger, *run.sharing_a_budget))
    if settings.monthly_budget is not None:
        simulated = all(labeler.simulated for labeler in labelers if labeler.usd_per_unit)
        limits.append(settings.monthly_budget - spent_this_month(ledger, simulated))
    return max(0.0, min(limits, default=0.0))


class RunBudget:
    """One run's money, shared by every service and thread. A reservation never settled stays spent."""

    def __init__(self, ledger: Ledger, run: int, usd: float) -> None:
        self._ledger, self._run, self._allowed = ledger, run, round(usd * NANO)
        self._spent: Counter[int] = Counter()
        self._reserved: dict[int, tuple[str, int, int]] = {}
        self._tickets = itertools.count()

    def left(self) -> float:
        return max(0, self._allowed - self._spent.total()) / NANO

    def overrun(self) -> float:
        return max(0, self._spent.total() - self._allowed) / NANO

    def spent(self, labeler: int) -> float:
        return self._spent[labeler] / NANO

    def reserve(self, labeler: int, units: int, usd: float) -> int | None:
        cost = round(usd * NANO)
        with self._ledger.transaction():
            if cost and self._spent.total() + cost > self._allowed:
                return None
            ticket, month = next(self._tickets), this_month()
            self._book(labeler, month, units, cost)
            self._reserved[ticket] = (month, units, cost)
        return ticket

    def settle(
        self,
        labeler: int,
        ticket: int | None,
        units: int,
        usd: float,
        answers: Iterable[tuple[str, Answer, AskedAs]],
    ) -> None:
        with self._ledger.transaction():
            self._ledger.record(labeler, answers)
            if ticket is not None:
                month, reserved_units, reserved_cost = self._reserved.pop(ticket)
                most_units, most_cost = _ABSURD * max(reserved_units, 1), _ABSURD * max(reserved_cost, 1)
                if 0 <= units <= most_units and 0 <= usd * NANO <= most_cost:
                    self._book(labeler, month, int(units) - reserved_units, round(usd * NANO) - reserved_cost)

    def _book(self, labeler: int, month: str, units: int, cost: int) -> None:
        if units or cost:
            book(self._ledger, self._run, labeler, month, units, cost)
            self._spent[labeler] += cost
