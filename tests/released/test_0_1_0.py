"""What a user stored with sentivote 0.1.0 opens whole. make_0_1_0.py wrote the archive."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentivote
from tests.cloud import emulated

STUDENTS = ("tfidf", "rnn", "gru", "lstm", "bert", "lasso-vote", "sbert-wgan", "multi-view")
PROBABILITIES = ["p_negative", "p_neutral", "p_positive"]


@pytest.fixture
def stored():
    """Unpacks the user's folder into the current one, and returns what the release said of it."""
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(filter="data")
    return json.loads(Path("expected.json").read_text())


def assert_holds(found, expected):
    """Later releases may add keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for one, value in zip(found, expected, strict=True):
            assert_holds(one, value)
    else:
        assert found == expected


def labels_by_text(rows, texts):
    return rows.set_index("text")["label"][list(texts)].to_dict()


def test_runs_snapshots_failures_corrections_and_spending_are_all_there(stored):
    assert_holds(sentivote.status().attrs["summary"], stored["status"])


def test_no_vote_is_bought_again_and_corrections_and_erasure_hold(stored, monkeypatch):
    before = pd.read_parquet(".sentivote/snapshots/0002/labels.parquet")

    with emulated(monkeypatch) as server:
        labels = sentivote.label("january.csv", labelers="mock-azure,amazon", ask_all=True, budget=1)
    assert server.counts()["amazon"].requests == 0
    assert not any(labels.attrs["summary"]["asked"].values())
    forgotten = labels["id"] == stored["forgotten"]["id"]
    assert labels["status"][forgotten].tolist() == ["no_text"]
    for column in ("vote_mock-azure", "vote_emulated-amazon"):
        assert labels[column][~forgotten].fillna("").tolist() == before[column].fillna("").tolist()
    assert labels_by_text(labels, stored["corrections"]) == stored["corrections"]


def test_its_pending_rows_are_retried(stored, monkeypatch):
    before = pd.read_csv("february-labels.csv")
    pending = (before["status"] == "pending").sum()
    with emulated(monkeypatch) as server:
        labels = sentivote.retry(budget=1, options={"mock-azure": {"failure_rate": 0}})
    assert server.counts()["amazon"].requests == 0
    assert labels.attrs["summary"]["asked"]["mock-azure"] == pending > 0
    assert labels["text"].tolist() == before["text"].tolist()
    assert "pending" not in set(labels["status"])


def test_its_sheet_is_imported(stored):
    summary = sentivote.review_import("filled.xlsx").attrs["summary"]
    answers = stored["answers_in_filled_sheet"]
    assert summary["stored"] == len(answers)
    assert sentivote.status().attrs["summary"]["corrections"] == len(stored["corrections"] | answers)


def test_a_snapshot_is_reported_and_trained_from(stored):
    summary = sentivote.report(2, out="report.html", by="product", model="models/gru").attrs["summary"]
    assert summary["status"] == stored["status"]["snapshots"][1]["status"]
    assert summary["error"]["source"] == "sample"
    assert "Student: gru" in Path("report.html").read_text(encoding="utf-8")

    rows = pd.read_parquet(".sentivote/snapshots/0002/labels.parquet")
    trained = sentivote.train("2", student="tfidf", out="model").attrs["summary"]
    assert trained["labels"] == rows["label"][rows["status"] == "kept"].value_counts().to_dict()


def test_forget_erases_from_it_and_names_who_saw_the_review(stored):
    text = next(iter(stored["corrections"]))
    reviews = pd.read_csv("january.csv")
    review = reviews[reviews["text"] == text][["id", "text"]]
    summary = sentivote.forget(review).attrs["summary"]
    assert summary["snapshots"] == {"0001": 1, "0002": 1}
    assert summary["services"] == ["emulated-amazon"]
    assert {Path(folder).name for folder in summary["models"]} == set(STUDENTS)


@pytest.mark.parametrize("student", STUDENTS)
def test_each_kind_of_model_scores_as_it_did(stored, student):
    expected = pd.DataFrame(stored["scores"][student])
    scores = sentivote.score(f"models/{student}", expected[["text"]], full_precision=True)
    np.testing.assert_allclose(scores[PROBABILITIES], expected[PROBABILITIES], atol=2e-3)


@pytest.mark.parametrize(
    "change",
    [
        {"classes": ["positive", "neutral", "negative"]},
        {"classes": ["negative", "positive"], "calibration": {"scale": 1.0, "bias": [0.0, 0.0]}},
        {"calibration": {"scale": -1.0, "bias": [0.0, 0.0, 0.0]}},
        {"calibration": {"scale": 1.0, "bias": [0.0, 0.0]}},
        {"options": {"classifier": "logistik"}},
        {"files": {}},
        {"simulated": None},
    ],
    ids=str,
)
def test_a_manifest_that_the_release_could_not_have_written_is_damaged(stored, change):
    """Its manifests have no checksum of their own."""
    manifest = Path("models/tfidf/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(sentivote.InputError, match="damaged"):
        sentivote.score("models/tfidf", ["Lovely"])
