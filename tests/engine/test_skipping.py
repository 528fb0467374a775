"""Asking only where it matters."""

from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote.engine.snapshots import relabel_latest
from sentivote.keys import text_keys
from sentivote.sentiment import label_codes, star_labels
from sentivote.store.workspace import Workspace
from tests.scripted import Killed, label, planted, retry

pytestmark = pytest.mark.usefixtures("scripted")
REVIEWS = planted(3000)
PAID = "free:a,paid:p,paid:q"


def summary(labels):
    return labels.attrs["summary"]


def test_few_votes_give_nearly_the_full_panels_labels(scripted):
    quick = label(REVIEWS)
    snapshot = Workspace(Path(".sentivote")).snapshot()
    assert summary(quick)["asked"]["c"] < 1200
    assert quick["vote_c"].notna().sum() == len(scripted.asked["c"])
    assert summary(quick)["agreement"]["rows"] == snapshot.table["_sampled"].sum() < 1000
    assert summary(quick)["audit"]["rows"] >= 100
    full = label(REVIEWS, ask_all=True)
    assert (quick["label"] == full["label"]).mean() > 0.97
    assert summary(quick)["alpha"] == pytest.approx(summary(full)["alpha"], abs=0.05)
    known = quick["majority"].notna()
    assert quick["majority"][known].tolist() == full["majority"][known].tolist()


def test_majority_skips_votes_and_stays_exact():
    quick = label(REVIEWS, consensus="majority")
    full = label(REVIEWS, consensus="majority", ask_all=True)
    assert summary(quick)["asked"]["c"] < 1500
    pd.testing.assert_frame_equal(
        quick[["label", "status", "majority"]], full[["label", "status", "majority"]]
    )


def test_a_repeated_shuffled_or_resumed_run_gives_the_same_labels(scripted):
    first = label(REVIEWS, PAID, budget=10)
    quote = sentivote.quote(REVIEWS, labelers=PAID, language="en")
    assert summary(quote)["cost_usd"] == 0
    again = label(REVIEWS[::-1], PAID)
    assert sum(summary(again)["asked"].values()) == 0
    pd.testing.assert_frame_equal(again[::-1].reset_index(drop=True), first)

    scripted.killed_after = 2 * sum(summary(first)["asked"].values()) - 20
    with pytest.raises(Killed):
        label(REVIEWS, PAID, budget=10, workspace="killed")
    scripted.killed_after = float("inf")
    pd.testing.assert_frame_equal(label(REVIEWS, PAID, budget=10, workspace="killed"), first)


def test_a_quote_gives_a_ceiling_and_a_likelier_cost():
    quote = summary(sentivote.quote(REVIEWS, labelers=PAID, language="en"))
    assert 1.2 < quote["likely_cost_usd"] < quote["cost_usd"] == 6


def test_a_short_budget_goes_to_the_most_doubtful_rows():
    noisy = {"free": {"noise": 4}, "paid": {"noise": 0.5}}
    labels = label(REVIEWS, PAID, budget=0.8, options=noisy)
    assert 0.7 < summary(labels)["cost_usd"] <= 0.8
    assert "pending" not in summary(labels)["status"]
    full = label(REVIEWS, PAID, budget=10, options=noisy, ask_all=True, workspace="full")
    differing = (labels["label"] != full["label"]).mean()
    assert summary(labels)["audit"]["share_differing"] == pytest.approx(differing, abs=0.05)
    rest = labels[~Workspace(Path(".sentivote")).snapshot().table["_sampled"]]
    wrong_by_stars = rest["rating"].map({1: "negative", 3: "neutral", 5: "positive"}) != rest["truth"]
    bought = rest["vote_p"].notna()
    assert wrong_by_stars[bought].mean() > 2 * wrong_by_stars[~bought].mean()


def test_rows_that_no_labeler_has_read_are_pending_when_the_money_runs_out():
    labels = label(REVIEWS.drop(columns="rating"), "paid:p,paid:q", budget=0.5)
    unread = labels["vote_p"].isna()
    assert unread.sum() > 2000
    assert set(labels["status"][unread]) == {"pending"}


def test_a_dead_service_leaves_its_rows_pending_while_the_rest_go_on(scripted):
    scripted.fails = lambda name, text: name == "p"
    labels = label(REVIEWS, PAID, budget=10)
    assert set(labels["status"]) == {"pending"}
    assert len(scripted.asked["p"]) < len(scripted.asked["q"])
    scripted.fails = None
    retried = retry(budget=10)
    assert (retried["label"] == REVIEWS["truth"]).mean() > 0.95
    assert "pending" not in summary(retried)["status"]


def test_retry_after_skipping_sends_only_the_pending_texts(scripted):
    scripted.fails = lambda name, text: name == "b" and "7 was" in text
    labels = label(REVIEWS)
    scripted.fails = None
    scripted.asked.clear()
    assert "pending" not in summary(retry())["status"]
    sent = {text for texts in scripted.asked.values() for text in texts}
    assert sent
    assert sent <= set(labels["text"][labels["status"] == "pending"])


def test_label_after_an_import_asks_nothing_and_gives_the_imports_labels():
    label(REVIEWS)
    workspace = Workspace(Path(".sentivote"))
    with workspace.writing() as ledger:
        ledger.correct(text_keys(REVIEWS["text"][:200]), label_codes(REVIEWS["truth"][:200]))
        imported = relabel_latest(workspace, ledger).table
    again = label(REVIEWS)
    assert not any(summary(again)["asked"].values())
    columns = ["label", "confidence", "status"]
    pd.testing.assert_frame_equal(again[columns], imported[columns])


def test_a_lexicon_alone_never_settles_a_row_against_its_stars():
    labels = label(REVIEWS, "vader,free:a,free:b")
    unread = labels[labels["vote_a"].isna()]
    assert len(unread) > 100
    assert set(unread["decided_by"]) == {"forecast"}
    assert (label_codes(unread["label"]) == star_labels(unread["rating"].to_numpy(float))).all()


def test_a_shaky_fit_gets_a_larger_sample_and_stays_within_the_tolerance():
    noisy = {"options": {"free": {"noise": 3}}, "tolerance": 0.001}
    quick, full = label(REVIEWS, **noisy), label(REVIEWS, ask_all=True, **noisy)
    assert summary(quick)["agreement"]["rows"] >= 1200
    assert (quick["label"] != full["label"]).mean() <= 0.01
