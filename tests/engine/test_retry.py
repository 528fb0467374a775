from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.engine import inputs
from sentivote.errors import SentivoteError
from sentivote.store.workspace import Workspace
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
    assert not list(Path(".sentivote/unfinished").iterdir())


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


def test_next_months_file_under_the_same_name_leaves_this_months_failures_to_retry(scripted):
    scripted.fails = b_fails_on_sevens
    for month in (1, 2):
        planted(10, seed=month).to_csv("in.csv", index=False)
        label("in.csv")
    label("in.csv")
    assert sentivote.status()["state"].tolist() == ["pending", "superseded", "pending"]


def test_without_applies_to_the_runs_that_have_that_labeler(scripted):
    scripted.fails = b_fails_on_sevens
    label(planted(10, seed=1))
    scripted.fails = lambda name, text: name == "c"
    label(planted(10, seed=2), "free:a,free:c")
    scripted.fails = None
    retry(without="b")
    assert set(sentivote.status()["state"]) == {"superseded", "complete"}


def test_a_labeler_that_changed_since_the_run_is_asked_about_every_row(scripted):
    scripted.fails = b_fails_on_sevens
    label(planted(20), "free:b")
    scripted.fails = None
    assert retry(options={"free": {"noise": 0}})["vote_b"].notna().all()


def test_retry_does_not_write_over_the_gold_file(scripted):
    planted(10)[["id", "truth"]].rename(columns={"truth": "gold"})[:3].to_csv("gold.csv", index=False)
    label(planted(10), gold="gold.csv")
    with pytest.raises(InputError, match="gold"):
        retry(out=Path("gold.csv"))


def test_pending_rows_outlast_a_later_run_that_holds_all_but_them(scripted):
    scripted.fails = lambda name, text: "x17 was" in text
    label(planted(100))
    label(planted(100).drop(17))
    assert sentivote.status()["state"].tolist() == ["pending", "complete"]
    scripted.fails = None
    assert retry().attrs["summary"]["asked"] == {"a": 1, "b": 1, "c": 1}


@pytest.mark.parametrize("killed", [False, True])
def test_retrying_january_leaves_february_the_latest(scripted, killed):
    scripted.fails, scripted.killed_after = b_fails_on_sevens, 5 if killed else float("inf")
    with suppress(Killed):
        label(planted(10, seed=1))
    scripted.fails, scripted.killed_after = None, float("inf")
    label(planted(20, seed=2))
    retried = retry()
    assert len(retried) == 10
    assert killed or retried.attrs["summary"]["changed"]["since"] == "0001"
    assert sentivote.status().attrs["summary"]["latest"] == ("0001" if killed else "0002")
    workspace = Workspace(Path(".sentivote"))
    assert len(workspace.snapshot().table) == 20
    assert len(workspace.previous(workspace.snapshot()).table) == 10
    label(planted(10, seed=1))
    assert len(workspace.snapshot().table) == 10


@pytest.mark.parametrize(
    ("then", "now"), [("emulator:1", "vendor"), ("ours", "theirs"), ("vendor", "emulator:1")]
)
def test_retry_sends_texts_nowhere_but_where_the_run_did(scripted, then, now):
    scripted.destination = then
    label(planted(10), "free:a,paid:p", budget=0)
    scripted.destination = now
    with pytest.raises(InputError, match="elsewhere"):
        retry(budget=1)
    assert not scripted.asked["p"]
    scripted.destination = then.replace(":1", ":2")
    assert "pending" not in set(retry(budget=1)["status"])


@pytest.mark.parametrize("ids", [["id"], []])
@pytest.mark.parametrize("extra_rows", [0, 1])
def test_rows_that_the_run_read_otherwise_keep_their_ids_and_gain_no_others_columns(
    scripted, monkeypatch, ids, extra_rows
):
    def with_a_units_row(*arguments, read=inputs.read_reviews):
        reviews, shifted = read(*arguments), read(Path("shifted.csv"), *arguments[1:])
        shifted.files[0].update({name: reviews.files[0][name] for name in ("path", "sha256")})
        return shifted

    reviews = planted(11)[[*ids, "text", "truth"]]
    reviews[1:].to_csv("in.csv", index=False)
    reviews[: 10 + extra_rows].to_csv("shifted.csv", index=False)
    scripted.fails = b_fails_on_sevens
    with monkeypatch.context() as patch:
        patch.setattr(inputs, "read_reviews", with_a_units_row)
        first = label("in.csv")
    retried = retry()
    pd.testing.assert_frame_equal(retried[["id", "text"]], first[["id", "text"]])
    assert "truth" not in retried


def one_is_best(rows):
    reviews = planted(rows, seed=2)
    return reviews.assign(rating=reviews["truth"].map({"positive": 1, "neutral": 3, "negative": 5}))


def test_a_refused_run_holds_up_no_other_and_leaves_retry(scripted):
    scripted.killed_after = 0
    with pytest.raises(Killed):
        label(one_is_best(100))
    scripted.fails, scripted.killed_after = b_fails_on_sevens, float("inf")
    label(planted(10))
    scripted.fails = None
    with pytest.raises(SentivoteError, match=r"--scale 5-1.*Run 1 is left out.*1 of the 2 runs"):
        retry(out="out.csv")
    assert pd.read_csv("out.csv")["label"].notna().sum() == 10
    assert sentivote.status()["state"].tolist() == ["refused", "superseded", "complete"]
    assert retry().attrs["summary"]["retried"] == 0


def test_what_a_refused_run_spent_is_told_and_counts_against_its_budget():
    reviews = one_is_best(100)
    options = {"labelers": "free:a,free:b,paid:p", "budget": 0.06, "ask_all": True}
    for _ in range(2):
        with pytest.raises(SentivoteError, match=r"--scale 5-1.*\$0\.0\d*[1-9]") as refusal:
            label(reviews, **options)
        assert not isinstance(refusal.value, InputError)
    label(reviews, scale="5-1", **options)
    assert sentivote.status().attrs["summary"]["cost_usd"] == 0.06
    assert "refused" not in set(sentivote.status()["state"])
