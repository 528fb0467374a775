"""The report, made from real snapshots and read as a person would read it."""

import base64
import html
import json
import re
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.engine.training import Training
from sentivote.reports.page import plots
from sentivote.reports.page.gold import gold_section
from sentivote.reports.page.groups import group_by
from sentivote.reports.page.panel import labelers_section
from sentivote.sentiment import TWO_CLASSES, label_codes
from sentivote.settings import load_settings
from sentivote.store.workspace import Workspace
from sentivote.votes import NOT_ASKED, Voter
from tests.made_up import tiny_options
from tests.reports.sheets import fill
from tests.scripted import label, planted

pytestmark = pytest.mark.usefixtures("scripted")

OUT = Path("report.html")


class Page:
    def __init__(self, *snapshot, **options):
        self.shares = sentivote.report(*snapshot, out=OUT, **options)
        source = OUT.read_text(encoding="utf-8")
        self.text = " ".join(html.unescape(re.sub("<[^>]*>", " ", source.split("<body>")[1])).split())
        images = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)" alt="Chart: ([^"]*)"', source)
        self.charts = {
            title: re.findall("<text[^>]*>([^<]*)", base64.b64decode(svg).decode()) for svg, title in images
        }
        assert not re.search(r"\b(nan|None|inf)\b", self.text + str(self.charts))
        json.dumps(self.shares.attrs["summary"], allow_nan=False)


def gold_of(reviews):
    return reviews[["id", "truth"]].rename(columns={"truth": "gold"})


def test_a_whole_report():
    reviews = planted(400)
    labels = label(reviews, "free:a,free:b,paid:c", budget=1)
    page = Page(gold=gold_of(reviews))
    kept = labels[labels["status"] == "kept"]
    assert f"{len(kept)} of 400 rows are kept" in page.text
    assert f"Agreement {labels.attrs['summary']['alpha']:.2f}" in page.text
    assert "Cost $0.40" in page.text
    assert page.shares.attrs["summary"]["error"]["kept"]["rate"] == pytest.approx(
        1 - kept["confidence"].mean()
    )
    assert f"consensus 400 {(labels['label'] == reviews['truth']).mean():.1%}" in page.text
    assert set(page.charts) == {
        "Labels by labeler", "Krippendorff’s alpha", "Correlation", "Stars by labeler and label",
        "Stars by label", "Sentiment minus rating", "ROC", "Precision and recall", "Confusion",
        "Error against share kept",
    }  # fmt: skip
    polarity = labels["vote_a"].map({"negative": -1, "neutral": 0, "positive": 1})
    assert f"{polarity.corr(labels['rating']):.2f}" in page.charts["Correlation"]
    assert "Reliability" in page.text
    assert "Simulated" not in page.text


def test_ties_and_conflicts_are_quoted_and_majority_claims_no_error():
    labels = label(planted(150), "free:a,free:b", consensus="majority", options={"free": {"noise": 3}})
    page = Page()
    for status in ("tie", "rating_conflict"):
        assert sum(text in page.text for text in labels["text"][labels["status"] == status]) == 4
    assert page.shares.attrs["summary"]["error"] is None
    assert "Not known" in page.text


@pytest.mark.parametrize(
    ("reviews", "labelers", "phrase"),
    [
        (planted(40), "free:a", "no row has two votes to compare"),
        (planted(5), "free:a,free:b", "too few to train on"),
        (planted(1), "free:a,free:b", "of 1 row"),
        (planted(40).drop(columns="rating"), "free:a,free:b", "Correlation"),
        (
            pd.DataFrame({"text": ["Great, love it", "Excellent!"], "rating": 5}),
            "vader,afinn",
            "are the same",
        ),
        (pd.DataFrame({"text": ["It came on Monday", "Made of steel", ""]}), "vader,afinn", "0 of 3 rows"),
    ],
    ids=["one labeler", "five rows", "one row", "no stars", "all alike", "no votes"],
)
def test_small_and_odd_runs(reviews, labelers, phrase):
    label(reviews, labelers)
    page = Page()
    assert phrase in page.text
    assert ("Stars by label" in page.charts) == ("rating" in reviews)


ENOUGH = planted(800)
SURE = {"options": {"free": {"noise": 0.7}}}


@pytest.mark.parametrize(
    ("reviews", "options", "phrase"),
    [
        (ENOUGH, SURE, "sentivote train"),
        (ENOUGH[:300], SURE, "too few to train on"),
        (ENOUGH.assign(text=np.tile(ENOUGH["text"][:40], 20)), SURE, "too few to train on"),
        (planted(1200).query("truth == 'positive'"), SURE, "Nearly all kept labels are positive"),
        (ENOUGH, SURE | {"consensus": "majority"}, "Measure the error"),
    ],
    ids=["enough", "few", "few distinct", "one label", "unknown error"],
)
def test_training_is_advised_only_on_enough_labels(reviews, options, phrase):
    label(reviews, ask_all=True, **options)
    text = Page().text
    assert phrase in text
    assert ("sentivote train" in text) == (phrase == "sentivote train")


def test_training_is_not_advised_on_labels_that_a_sample_shows_to_be_wrong():
    label(ENOUGH, ask_all=True, consensus="majority", **SURE)
    sentivote.review_export("sheet.xlsx", random=40, doubtful=0)
    fill("sheet.xlsx", lambda text: "neutral")
    sentivote.review_import("sheet.xlsx")
    text = Page().text
    assert ("too many to train on" in text, "sentivote train" in text) == (True, False)


def test_rows_labelers_and_likely_error_by_language():
    reviews = planted(90)
    reviews["text"] = np.where(
        reviews.index < 60,
        reviews["text"] + ", and it came in a box that was far too big for it",
        reviews["text"].str[9:] + " Die Lieferung kam gestern an, und die Verpackung war viel zu groß dafür",
    )
    labels = label(reviews, "free:a,paid:b", language=None, ask_all=True, budget=1)
    page, doubt = Page(), 1 - labels["confidence"]
    assert (
        f"en 60 {doubt[:60].mean():.1%} {doubt[:60][labels['status'] == 'kept'].mean():.1%} a, b" in page.text
    )
    assert re.search(rf"de 30 {doubt[60:].mean():.1%} \S+ b ", page.text)
    assert page.shares.attrs["summary"]["by_language"]["de"]["voters"] == ["b"]


def test_a_task_with_two_classes_shows_no_neutral(monkeypatch):
    monkeypatch.setattr("tests.scripted.Voter", partial(Voter, classes=TWO_CLASSES))
    reviews = planted(60).query("truth != 'neutral'")
    label(reviews.drop(columns="rating"), consensus="majority", options={"free": {"noise": 0.3}})
    page = Page(gold=gold_of(reviews))
    assert "% neutral" not in page.text
    assert "neutral" not in page.charts["Confusion"] + page.charts["Labels by labeler"]


@pytest.mark.parametrize("failing", ["lovely", "order"], ids=["some", "all"])
def test_mock_votes_and_pending_rows_come_first(scripted, failing):
    scripted.fails = lambda name, text: failing in text
    labels = label(planted(60), "free:a,mock-google")
    pending = (labels["status"] == "pending").sum()
    page = Page()
    assert page.text.startswith("Simulated votes: mock-google")
    assert page.text.index(f"{pending} rows pending") < page.text.index("kept")
    assert "sentivote retry" in page.text
    assert "sentivote train" not in page.text
    assert page.shares["rows"].item() == 60 - pending


def test_labelers_are_compared_on_the_sampled_rows_alone(monkeypatch):
    label(planted(200), "free:a,free:b")
    snapshot = Workspace(Path(".sentivote")).snapshot()
    snapshot.table["_sampled"] = snapshot.table["vote_a"] == "positive"
    drawn = []
    monkeypatch.setattr(plots, "stacked", lambda counts, colours: drawn.append(counts))
    labelers_section(snapshot)
    assert drawn[0].loc["a", "positive"] == drawn[0].loc["b"].sum() == snapshot.table["_sampled"].sum()


def test_gold_judges_a_labeler_only_where_all_were_asked():
    reviews = planted(200)
    label(reviews, "free:a,free:b")
    table = Workspace(Path(".sentivote")).snapshot().table
    table["_sampled"] = table.index < 50
    table.loc[50:, ["_answer_b", "vote_b"]] = NOT_ASKED, None
    cells = gold_section(table, label_codes(reviews["truth"]), seed=0).blocks[0].cells.set_index("Method")
    assert cells["Rows"].to_dict() == {
        "stars": "200",
        "a": "50",
        "b": "50",
        "majority": "50",
        "consensus": "200",
    }
    assert cells["Accuracy"]["b"] == f"{(table['vote_b'] == reviews['truth'])[:50].mean():.1%}"


def test_shares_by_product_count_a_review_in_two_exports_once():
    reviews = planted(100).assign(product=["Lamp"] * 30 + ["Mug"] * 69 + [""])
    labels = label([reviews, reviews[:20]], keep="product")[:100]
    shares = Page(by="product").shares.set_index("group")
    assert shares["rows"].to_dict() == {"Overall": 100, "Mug": 69, "Lamp": 30, "(none)": 1}
    lamp = shares.loc["Lamp"]
    assert lamp["positive"] == (labels["label"][:30] == "positive").mean()
    assert 0.25 < lamp["positive_high"] - lamp["positive_low"] < 0.36


def test_shares_by_month_and_by_many_groups():
    days = pd.date_range("2025-11-01", periods=92).repeat(3)
    label(planted(276).assign(day=days, order=np.arange(276) + 1990), keep=["day", "order"])
    page = Page(by="day")
    assert page.shares[["group", "rows"]][1:].to_numpy().tolist() == [
        ["2025-11", 90],
        ["2025-12", 93],
        ["2026-01", 93],
    ]
    assert "2025-12" in page.charts["Month by month"]
    page = Page(by="order")
    assert len(page.shares) == 277
    assert "The 200 largest of 276" in page.text


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-04", "2024-12-25T23:30:00-08:00"],
        ["04/03/2024", "25/12/2024"],
        ["3/4/2024", "12/25/2024"],
        ["04.03.2024 10:00", "25.12.2024 11:00"],
        ["2024/03/04", "2024/12/05"],
        ["March 4, 2024", "December 25, 2024"],
        ["20240304", "20241225"],
        ["1709550000", "1735120000"],
        [1709550000000, 1735120000000],
    ],
    ids=lambda cells: str(cells[0]),
)
def test_dates_go_by_month(cells):
    grouping = group_by(pd.DataFrame({"review_time": [*cells, ""]}), "review_time")
    assert grouping.values.tolist() == ["2024-03", "2024-12", "(none)"]


@pytest.mark.parametrize(
    "cells",
    [
        ["2023", "2024"],
        ["May", "June"],
        ["1709550000", "1735120000"],
        ["1.2.3", "2.10.1"],
        ["201103", "201104"],
        ["", ""],
    ],
    ids=str,
)
def test_other_values_are_not_taken_for_dates(cells):
    assert not group_by(pd.DataFrame({"product": cells}), "product").monthly


def test_dates_that_read_two_ways_are_refused():
    with pytest.raises(InputError, match="day or the month first"):
        group_by(pd.DataFrame({"date": ["01/02/2024", "01/03/2024"]}), "date")


def test_students_trained_in_the_workspace_are_shown():
    label(planted(300))
    settings = load_settings(student="gru", options=tiny_options("none"))
    Training(None, Path("small"), 2, settings).run()
    page = Page()
    assert {"Loss", "Accuracy", "Confusion"} < set(page.charts)
    assert "over 2 folds" in page.text
    shutil.move("small", "moved")
    assert "student" not in Page().text
    assert "Student: moved" in Page(model="moved").text
    manifest = Path("moved/manifest.json")
    manifest.write_text(manifest.read_text().replace('"history"', '"story"'))
    with pytest.raises(InputError, match="damaged"):
        Page(model="moved")


def test_a_snapshot_whose_reviews_were_all_forgotten():
    reviews = planted(3).assign(product="Lamp")
    label(reviews, keep="product")
    label(reviews, keep="product")
    sentivote.forget(reviews)
    assert "0 of 0 rows" in Page(by="product").text


def test_the_command(sentivote_cli):
    assert sentivote_cli("report", "--out", OUT)[0] == 2  # no workspace yet
    label(planted(30), workspace="elsewhere")
    label(planted(40), workspace="elsewhere")
    command = ("report", "--workspace", "elsewhere", "--out")
    for bad, phrase in [
        (["labels.csv"], ".html"),
        ([OUT, "--by", "colour"], "--keep 'colour'"),
        ([OUT, "--model", "nowhere"], "not a sentivote model"),
        ([OUT, "--gold", "none.csv"], "no such file"),
        ([OUT, "7"], "not a sentivote snapshot"),
    ]:
        status, _, message = sentivote_cli(*command, *bad)
        assert (status, phrase in message, OUT.exists()) == (2, True, False)
    assert json.loads(sentivote_cli(*command, OUT, "1", "--json")[1])["rows"] == 30
    status, out, _ = sentivote_cli("report", "elsewhere/snapshots/0002", "--out", OUT)
    assert (status, "of 40 rows" in out) == (0, True)
    assert "What moved since snapshot 0001" in OUT.read_text(encoding="utf-8")
