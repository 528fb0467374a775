"""The ledger's record of money, in billionths of a dollar."""

from typing_extensions import TypedDict

from sentivote.store.ledger import Ledger, now

NANO = 10**9


def this_month() -> str:
    """Months are those of UTC."""
    return now()[:7]


def spent_by_run(ledger: Ledger, *runs: int) -> float:
    query = "SELECT total(nanodollars) FROM spending WHERE run = ?"
    return float(sum(ledger.rows(query, run)[0][0] for run in runs) / NANO)


def spent_this_month(ledger: Ledger, simulated: bool) -> float:
    """On real services, or on emulated ones."""
    spending = spending_by_month(ledger)
    return sum(one["usd"] for one in spending if (one["month"], one["emulated"]) == (this_month(), simulated))


class Spending(TypedDict):
    month: str
    labeler: str
    emulated: bool
    units: int
    usd: float


def spending_by_month(ledger: Ledger) -> list[Spending]:
    stored = ledger.rows(
        "SELECT month, name, simulated, sum(units), sum(nanodollars) FROM spending "
        "JOIN labelers ON labelers.id = labeler GROUP BY month, labeler ORDER BY month, name"
    )
    return [
        Spending(month=month, labeler=name, emulated=bool(simulated), units=units, usd=cost / NANO)
        for month, name, simulated, units, cost in stored
    ]


def book(ledger: Ledger, run: int, labeler: int, month: str, units: int, nanodollars: int) -> None:
    ledger.rows(
        "INSERT INTO spending VALUES (?, ?, ?, ?, ?) ON CONFLICT (run, labeler, month) DO UPDATE SET "
        "units = units + excluded.units, nanodollars = nanodollars + excluded.nanodollars",
        *(run, labeler, month, units, nanodollars),
    )
