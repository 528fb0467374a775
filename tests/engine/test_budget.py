from pathlib import Path

import pytest

import sentivote
from sentivote import InputError
from tests.scripted import Killed, label, planted, retry

pytestmark = pytest.mark.usefixtures("scripted")
PANEL = "free:a,paid:p,paid:q"


def spent():
    return sentivote.status().attrs["summary"]["cost_usd"]


def quote(reviews, **settings):
    return sentivote.quote(reviews, labelers=PANEL, language="en", **settings).attrs["summary"]


def test_a_paid_run_needs_a_budget_or_a_yes(scripted):
    for confirm in (None, lambda quote: False):
        with pytest.raises(InputError, match="--budget"):
            label(planted(20), PANEL, confirm=confirm)
    assert not scripted.asked
    labels = label(planted(20), PANEL, confirm=lambda quote: quote["cost_usd"] == 0.04)
    assert labels.attrs["summary"]["cost_usd"] == spent() == 0.04


def test_a_run_with_nothing_to_buy_needs_no_budget():
    label(planted(20), PANEL, budget=1)
    assert label(planted(20), PANEL).attrs["summary"]["cost_usd"] == 0


def test_a_quote_is_the_bill_less_what_the_ledger_holds(scripted):
    reviews = planted(50)
    assert quote(reviews)["cost_usd"] == 0.1
    assert not scripted.asked
    assert not Path(".sentivote").exists()
    label(reviews[:20], PANEL, budget=1)
    price = quote(reviews)["cost_usd"]
    labels = label(reviews, PANEL, budget=price)
    assert labels.attrs["summary"]["cost_usd"] == price == 0.06
    assert "pending" not in labels.attrs["summary"]["status"]


def test_a_small_budget_buys_whole_rows_and_leaves_the_rest_pending():
    labels = label(planted(100), PANEL, budget=0.05)
    assert spent() == 0.05
    assert (labels["status"] == "pending").sum() == 75
    assert (labels["vote_p"].notna() == labels["vote_q"].notna()).all()
    assert "pending" not in retry(budget=1).attrs["summary"]["status"]
    assert spent() == 0.2


def test_the_cap_holds_across_kills(scripted):
    for scripted.killed_after in (15, 30):
        with pytest.raises(Killed):
            label(planted(100), "paid:p", budget=0.05)
    scripted.killed_after = float("inf")
    label(planted(100), "paid:p", budget=0.05)
    assert spent() == 0.05
    # The two requests in flight at a kill count as billed.
    assert len(scripted.asked["p"]) == len(set(scripted.asked["p"])) == 48


def test_the_monthly_cap_holds_across_runs():
    for seed in range(3):
        label(planted(20, seed), "paid:p", monthly_budget=0.05)
    assert spent() == 0.05


@pytest.mark.parametrize(("rows", "consensus"), [(300, "learned"), (3000, "learned"), (3000, "majority")])
def test_what_is_not_billed_buys_more_rows(scripted, rows, consensus):
    scripted.ceiling = 20
    label(planted(rows), PANEL, budget=0.5, consensus=consensus, options={"free": {"noise": 4}})
    assert 0.45 < spent() <= 0.5
