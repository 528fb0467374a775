"""What 0.1.0 stored under the keys of misread texts still applies. See make_0_1_0_garbled.py."""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

import sentivote
from tests.cloud import emulated
from tests.scripted import label

FILES = ["bad-byte.csv", "cp1254.csv", "notice.csv"]
FANS = ["The fan isn’t good 😡", "Great fan, çok beğendim, hızlı", "[Part of a promotion] A lovely fan"]


@pytest.fixture(autouse=True)
def stored(monkeypatch):
    with tarfile.open(Path(__file__).with_name("0.1.0-garbled.tar.xz")) as archive:
        archive.extractall(filter="data")
    with emulated(monkeypatch):
        yield


def labelled():
    return label(FILES, "vader,amazon", ask_all=True, budget=1)


def stored_texts():
    return pd.concat(pd.read_parquet(path)["text"] for path in Path(".sentivote").rglob("*.parquet"))


def test_erasures_corrections_and_paid_votes_follow_the_mended_texts():
    assert stored_texts().str.contains("isnâ€™t|beðendim").any()
    rows = labelled()
    assert set(FANS) < set(rows["text"])
    assert rows["text"].isna().sum() == 3
    assert not stored_texts().str.contains("kettle").any()
    assert rows["label"][rows["text"].str.contains("lamp")].tolist() == ["neutral"] * 3
    assert rows.filter(like="amazon").iloc[:, 0].notna().sum() == 16
    summary = rows.attrs["summary"]
    assert ([service["asked"] for service in summary["services"]], summary["cost_usd"]) == ([0], 0)


@pytest.mark.parametrize("labelled_again", [False, True])
def test_forgetting_a_text_as_written_erases_each_reading_of_it(labelled_again):
    if labelled_again:
        labelled()
    summary = sentivote.forget(pd.DataFrame({"text": FANS})).attrs["summary"]
    assert (summary["reviews"], summary["not_found"]) == (3, [])
    assert not stored_texts().str.contains("fan").any()
    assert labelled()["text"].isna().sum() == 6


def test_forgetting_a_text_with_a_notice_spares_the_same_words_without_it():
    labelled()
    sentivote.forget(pd.DataFrame({"text": FANS[2:]}))
    assert not stored_texts().str.contains("A lovely fan").any()
    assert label(["A lovely fan"], "vader")["text"].tolist() == ["A lovely fan"]
