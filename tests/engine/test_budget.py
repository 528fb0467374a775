from pathlib import Path

import pytest

import sentivote
from sentivote import InputError, SentivoteError
from sentivote.engine import output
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


@pytest.mark.parametrize("billed", [-1, 1e30, float("nan"), float("inf")])
def test_a_bill_that_cannot_be_true_counts_as_the_reservation(scripted, billed):
    scripted.billed = billed
    label(planted(100), "paid:p", budget=0.05)
    assert (spent(), len(scripted.asked["p"])) == (0.05, 50)


def test_only_the_request_in_flight_passes_the_cap_when_a_service_overruns(scripted):
    scripted.billed = 6
    summary = label(planted(100), "paid:p", budget=0.05).attrs["summary"]
    assert spent() == 0.054
    assert "passed the budget by $0.0040" in summary["notes"][0]


def test_emulated_and_real_spending_fill_caps_of_their_own(scripted):
    for seed, scripted.destination in enumerate(["emulator", "vendor", "emulator", "vendor"]):
        label(planted(40, seed), "paid:p", monthly_budget=0.05)
    spending = sentivote.status().attrs["summary"]["spending"]
    assert sorted((one["emulated"], one["usd"]) for one in spending) == [(False, 0.05), (True, 0.05)]


@pytest.mark.parametrize(
    ("trouble", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (InputError("No."), SentivoteError)]
)
@pytest.mark.parametrize("again", ["label", "edited", "retry"])
def test_a_run_that_stops_while_writing_its_output_keeps_its_one_budget(monkeypatch, trouble, raised, again):
    def fail(*_):
        raise trouble

    reviews = planted(100)
    with monkeypatch.context() as patch, pytest.raises(raised) as stopped:
        patch.setattr(output, "write_table", fail)
        label(reviews, "paid:p", "out.csv", budget=0.05)
    assert not isinstance(stopped.value, InputError)
    if again == "edited":
        reviews.loc[0, "text"] = "Shorter now"
    retry("out.csv", budget=0.05) if again == "retry" else label(reviews, "paid:p", "out.csv", budget=0.05)
    assert (spent(), Path("out.csv").exists()) == (0.05, True)
    label(reviews, "paid:p", budget=0.01)
    assert spent() == 0.06


def test_a_killed_retry_of_several_runs_keeps_its_one_budget(scripted):
    for seed in (1, 2):
        label(planted(30, seed), "paid:p", budget=0)
    scripted.killed_after = 35
    with pytest.raises(Killed):
        retry(budget=0.04)
    scripted.killed_after = float("inf")
    retry(budget=0.04)
    assert spent() == 0.04


def test_what_the_output_cannot_hold_is_found_before_spending(scripted):
    with pytest.raises(InputError, match="Excel"):
        label(planted(3).assign(note="x" * 40_000), "paid:p", "out.xlsx", budget=1)
    assert not scripted.asked


def asked(*arguments, **options):
    return label(*arguments, budget=1, **options).attrs["summary"]["asked"]["p"]


def test_an_abstention_is_asked_again_once_its_setting_changes(scripted):
    reviews = planted(40)
    scripted.refusal_settings = "strict"
    assert [asked(reviews, "paid:p") for _ in range(2)] == [40, 0]
    scripted.refusal_settings = "roomy"
    assert [asked(reviews, "paid:p") for _ in range(2)] == [(reviews["truth"] == "neutral").sum(), 0]


def test_a_vote_bought_in_another_language_is_bought_again_within_the_budget():
    reviews = planted(20)
    assert [asked(reviews, "paid:p", language=code) for code in (None, "en", "en")] == [20, 0, 0]
    short = label(reviews, "paid:p", language="hr", budget=0.005)
    assert (short["status"] == "pending").sum() == 15
    assert [asked(reviews, "paid:p", language="hr") for _ in range(2)] == [15, 0]
