from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from tests.scripted import Killed, label, planted, retry

pytestmark = pytest.mark.usefixtures("scripted")


def b_fails_on_sevens(name, text):
    return name == "b" and "7 was" in text


def test_retry_sends_the_failed_texts_alone_and_ends_as_a_clean_run_would(scripted):
    planted(100).to_csv("in.csv", index=False)
    clean = label("in.csv", workspace="clean")
    scripted.fails = b_fails_on_sevens
    assert (label("in.csv")["status"] == "pending").sum() == 10
    failures = sentivote.status().attrs["summary"]["failures"]
    assert failures == [{"run": 1, "labeler": "b", "reason": "503 unavailable", "texts": 10}]

    scripted.fails = None
    retried = retry()
    assert retried.attrs["summary"]["asked"] == {"a": 0, "b": 10, "c": 0}
    pd.testing.assert_frame_equal(retried, clean)
    assert sentivote.status().attrs["summary"]["failures"] == []
    assert not list(Path(".sentivote/runs").iterdir())


def test_only_without_settles_pending_rows_by_a_smaller_panel(scripted):
    scripted.fails = b_fails_on_sevens
    label(planted(100))
    assert (retry()["status"] == "pending").sum() == 10
    with pytest.raises(InputError, match="not on the panel"):
        retry(without="z")
    settled = retry(without="b")
    assert "vote_b" not in settled
    assert "pending" not in set(settled["status"])


def test_retry_finishes_a_killed_run_whose_file_is_gone(scripted):
    planted(30).to_csv("in.csv", index=False)
    scripted.killed_after = 40
    with pytest.raises(Killed):
        label("in.csv")
    Path("in.csv").unlink()
    scripted.killed_after = float("inf")
    assert retry()["label"].notna().sum() == 30


def test_retry_takes_up_an_earlier_files_failures_too(scripted):
    scripted.fails = b_fails_on_sevens
    label(planted(10, seed=1))
    label(planted(10, seed=2))
    scripted.fails = None
    assert retry().attrs["summary"]["asked"]["b"] == 2


def test_retry_with_nothing_failed_publishes_nothing():
    label(planted(10))
    assert retry().attrs["summary"]["retried"] == 0
    assert len(sentivote.status().attrs["summary"]["snapshots"]) == 1
