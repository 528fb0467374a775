"""Money: set aside in the ledger before a request is sent, so that no crash escapes the budget."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

from sentivote.store.ledger import Ledger, now
from sentivote.votes import Answer

_NANO = 10**9


def _this_month() -> str:
    return now()[:7]


def spent_by_run(ledger: Ledger, run: int | None) -> float:
    return float(ledger.rows("SELECT total(nanodollars) FROM spending WHERE run = ?", run)[0][0] / _NANO)


def labelers_paid_by(ledger: Ledger, run: int) -> list[str]:
    query = "SELECT name FROM labelers WHERE id IN (SELECT labeler FROM spending WHERE run = ?)"
    return [name for (name,) in ledger.rows(query, run)]


def money_allowed(
    ledger: Ledger, run: int | None, budget: float | None, monthly_budget: float | None
) -> float:
    """What `run` may still spend: nothing without a budget. Months are those of UTC."""
    limits = []
    if budget is not None:
        limits.append(budget - spent_by_run(ledger, run))
    if monthly_budget is not None:
        ((spent,),) = ledger.rows("SELECT total(nanodollars) FROM spending WHERE month = ?", _this_month())
        limits.append(monthly_budget - spent / _NANO)
    return max(0.0, min(limits, default=0.0))


def spending_by_month(ledger: Ledger) -> list[dict[str, Any]]:
    stored = ledger.rows(
        "SELECT month, name, simulated, sum(units), sum(nanodollars) FROM spending "
        "JOIN labelers ON labelers.id = labeler GROUP BY month, labeler ORDER BY month, name"
    )
    return [
        {"month": month, "labeler": name, "emulated": bool(simulated), "units": units, "usd": cost / _NANO}
        for month, name, simulated, units, cost in stored
    ]


class Purse:
    """One run's money, shared by every service and thread. A reservation never settled stays spent."""

    def __init__(self, ledger: Ledger, run: int, usd: float) -> None:
        self._ledger, self._run = ledger, run
        self._allowed = math.floor(usd * _NANO + 0.5)
        self._spent: dict[int, int] = {}
        self._reserved: dict[int, tuple[str, int, int]] = {}
        self._tickets = itertools.count()

    def left(self) -> float:
        return max(0, self._allowed - sum(self._spent.values())) / _NANO

    def spent(self, labeler: int | None = None) -> float:
        return (sum(self._spent.values()) if labeler is None else self._spent.get(labeler, 0)) / _NANO

    def reserve(self, labeler: int, units: int, usd: float) -> int | None:
        cost = round(usd * _NANO)
        with self._ledger.transaction():
            if cost and sum(self._spent.values()) + cost > self._allowed:
                return None
            ticket, month = next(self._tickets), _this_month()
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
                self._book(labeler, month, units - reserved_units, round(usd * _NANO) - reserved_cost)

    def _book(self, labeler: int, month: str, units: int, cost: int) -> None:
        if units or cost:
            self._ledger.rows(
                "INSERT INTO spending VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                "units = units + excluded.units, nanodollars = nanodollars + excluded.nanodollars",
                *(self._run, labeler, month, units, cost),
            )
            self._spent[labeler] = self._spent.get(labeler, 0) + cost
