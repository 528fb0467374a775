"""The stated error comes from the random sample alone, out of fold and before its corrections apply."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote.engine import sample_error as measuring
from sentivote.reports.review.choosing import random_rows, sample_so_far
from sentivote.reports.review.writing import DOUBTFUL_TAB
from sentivote.store.workspace import Workspace
from tests.reports.sheets import fill
from tests.scripted import label, planted

pytestmark = pytest.mark.usefixtures("scripted")

WORKSPACE = Workspace(Path(".sentivote"))
NOISY = {"options": {"free": {"noise": 2.5}}, "ask_all": True}


def reviewed(random, doubtful, **filling):
    rows = sentivote.review_export("sheet.xlsx", random=random, doubtful=doubtful)
    fill("sheet.xlsx", **filling)
    error = sentivote.review_import("sheet.xlsx").attrs["summary"]["error"]
    Path("sheet.xlsx").unlink()
    return rows, error


def measured(snapshot=None):
    with WORKSPACE.ledger() as ledger:
        return measuring.sample_error(WORKSPACE.snapshot(snapshot), ledger)


def page():
    sentivote.report(out="report.html")
    return Path("report.html").read_text(encoding="utf-8")


def test_it_counts_the_mistakes_of_the_random_rows_before_they_were_corrected():
    reviews = planted(500)
    before = label(reviews, consensus="majority", **NOISY).assign(truth=reviews["truth"])
    rows, error = reviewed(100, 100)
    drawn = before[before["id"].isin(rows["id"][rows["tab"] == "random"])]
    for part, chosen in {"all": drawn["label"].notna(), "kept": drawn["status"] == "kept"}.items():
        wrong = (drawn["label"] != drawn["truth"])[chosen]
        assert (error[part]["wrong"], error[part]["rows"]) == (wrong.sum(), len(wrong))
        assert 0 < error[part]["low"] < error[part]["rate"] < error[part]["high"]


def test_no_row_is_judged_by_a_fit_that_saw_its_answer(monkeypatch):
    reviews = planted(300)
    label(pd.concat([reviews, reviews.assign(id="copy-" + reviews["id"], rating=3)]), **NOISY)
    judged, verdict_given = [], measuring.verdict_given

    def watched(snapshot, gold, rows):
        keys = snapshot.table["_key"]
        assert not keys[gold >= 0].isin(keys[rows]).any()
        assert (gold >= 0).any()
        judged.extend(np.flatnonzero(rows))
        return verdict_given(snapshot, gold, rows)

    monkeypatch.setattr(measuring, "verdict_given", watched)
    _, error = reviewed(60, 10)
    assert len(set(judged)) == len(judged) == error["all"]["rows"] >= 60


def test_the_report_gives_an_estimate_until_random_rows_are_labelled():
    label(planted(300), **NOISY)
    assert reviewed(30, 30, tabs=[DOUBTFUL_TAB])[1] is None
    assert "consensus’s own estimate" in page()
    reviewed(30, 0)
    assert "Wrong in your random sample" in page()


def test_a_sample_speaks_only_for_the_reviews_and_snapshots_that_it_belongs_to():
    reviews = planted(200)
    label(reviews, **NOISY)
    _, first = reviewed(40, 60)
    reviewed(60, 0)
    assert measured(1) is None
    assert measured(2)["all"]["rows"] - first["all"]["rows"] <= 3
    label(reviews, **NOISY)
    assert measured()["all"]["rows"] == 100
    label(pd.concat([reviews, planted(200, seed=1)]), **NOISY)
    assert measured() is None


def test_every_review_has_the_same_chance_however_often_its_text_repeats():
    reviews = planted(1000)
    reviews.loc[:399, "text"] = "So lovely"
    label(reviews, labelers="free:a")
    table = WORKSPACE.snapshot().table
    shares = []
    for seed in range(20):
        asked = random_rows(table, seed, [], 60)
        assert asked["text"].is_unique
        shares.append((table["text"][sample_so_far(table, seed, asked["_key"])] == "So lovely").mean())
    assert np.mean(shares) == pytest.approx(0.4, abs=0.04)
