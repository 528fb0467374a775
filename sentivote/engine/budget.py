"""Money is set aside in the ledger before a request is sent, so that no crash escapes the budget."""

import itertools
from collections import Counter
from collections.abc import Iterable

from sentivote.settings import Settings
from sentivote.store.ledger import Ledger
from sentivote.store.spending import NANO, book, spent_by_run, spent_this_month, this_month
from sentivote.votes import Answer


def money_allowed(ledger: Ledger, run: int, settings: Settings) -> float:
    """What `run` may still spend: nothing without a budget."""
    limits = []
    if settings.budget is not None:
        limits.append(settings.budget - spent_by_run(ledger, run))
    if settings.monthly_budget is not None:
        limits.append(settings.monthly_budget - spent_this_month(ledger))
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
        self, labeler: int, ticket: int | None, units: int, usd: float, answers: Iterable[tuple[str, Answer]]
    ) -> None:
        with self._ledger.transaction():
            self._ledger.record(labeler, answers)
            if ticket is not None:
                month, reserved_units, reserved_cost = self._reserved.pop(ticket)
                self._book(labeler, month, units - reserved_units, round(usd * NANO) - reserved_cost)

    def _book(self, labeler: int, month: str, units: int, cost: int) -> None:
        if units or cost:
            book(self._ledger, self._run, labeler, month, units, cost)
            self._spent[labeler] += cost
