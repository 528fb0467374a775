import shutil
from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.cli.summaries import language_lines
from sentivote.engine.snapshots import refitted, relabel_latest
from sentivote.keys import text_keys
from sentivote.sentiment import NEGATIVE, label_codes
from sentivote.store.workspace import Workspace
from tests.scripted import Killed, label, planted

pytestmark = pytest.mark.usefixtures("scripted")
WORKSPACE = Workspace(Path(".sentivote"))


def asked(labels):
    return labels.attrs["summary"]["asked"]


def test_one_row_comes_out_for_each_row_in_order_with_the_users_columns():
    reviews = planted(60)
    labels = label(reviews, "free:a,free:b")
    assert list(labels.columns) == [
        *("id", "text", "rating", "label", "confidence", "p_negative", "p_neutral", "p_positive"),
        *("status", "majority", "vote_a", "vote_b", "language", "decided_by", "truth"),
    ]
    assert labels["id"].tolist() == reviews["id"].tolist()
    assert (labels["label"] == labels["truth"]).mean() > 0.9


def test_each_text_is_asked_once_ever_of_each_labeler():
    reviews = planted(4)
    assert asked(label(reviews[:3], "free:a")) == {"a": 3}
    assert asked(label(reviews[::-1], "free:a")) == {"a": 1}
    assert asked(label(reviews, "free:a,free:b")) == {"a": 0, "b": 4}


def test_a_changed_threshold_costs_no_call():
    reviews = pd.DataFrame({"text": ["The lamp is good."]})
    assert label(reviews, "vader")["vote_vader"][0] == "positive"
    stricter = label(reviews, "vader", options={"vader": {"positive": 0.9}})
    assert stricter["vote_vader"][0] == "neutral"
    assert asked(stricter) == {"vader": 0}


def test_one_text_under_two_ratings_is_sent_once_and_judged_twice(scripted):
    reviews = pd.DataFrame({"id": ["7", "7"], "text": ["It was lovely"] * 2, "rating": [1, 5]})
    labels = label(reviews, "free:a", consensus="majority", id="id", options={"free": {"noise": 0}})
    assert labels["status"].tolist() == ["rating_conflict", "kept"]
    assert scripted.asked == {"a": ["It was lovely"]}


def test_a_row_without_text_is_sent_nowhere(scripted):
    Path("in.csv").write_text("id,text,stars\n007,None,3\n008,N/A,1\n009,,5\n")
    labels = label("in.csv", "free:a")
    assert labels["id"].tolist() == ["007", "008", "009"]
    assert labels["status"][2] == "no_text"
    assert pd.isna(labels["label"][2])
    assert sorted(scripted.asked["a"]) == ["N/A", "None"]


def test_a_labeler_is_not_asked_about_a_language_that_it_does_not_know(scripted):
    reviews = pd.DataFrame({"text": ["Die Tasse ist wunderschön.", "The cup was lovely"], "rating": [5, 5]})
    labels = label(reviews, "free:a", language=None)
    assert labels["status"][0] == "no_votes"
    assert labels.attrs["summary"]["other_language"] == {"a": 1}
    assert scripted.asked["a"] == ["The cup was lovely"]
    assert asked(label(reviews, "free:a", language="en")) == {"a": 1}


def test_a_killed_run_goes_on_where_it_stopped(scripted):
    reviews = planted(1200)
    clean = label(reviews, "free:a", workspace="clean")
    scripted.asked.clear()
    scripted.killed_after = 1100
    with pytest.raises(Killed):
        label(reviews, "free:a")
    scripted.killed_after = float("inf")
    resumed = label(reviews, "free:a")
    assert asked(resumed) == {"a": 200}
    pd.testing.assert_frame_equal(resumed, clean)


def test_a_text_that_breaks_a_labeler_costs_no_other_its_vote():
    reviews = planted(10)
    reviews.loc[3, "text"] = "poison"
    labels = label(reviews, "free:a")
    assert (labels["status"] == "pending").tolist() == [row == 3 for row in range(10)]
    assert "poison" not in str(labels.attrs["summary"])


def test_a_snapshot_holds_only_the_columns_asked_for():
    reviews = planted(10).assign(email="someone@example.com")
    label(reviews, keep="truth")
    columns = WORKSPACE.snapshot().table.columns
    assert "truth" in columns
    assert "email" not in columns
    with pytest.raises(InputError, match="--keep colour"):
        label(reviews, keep="colour")


def test_the_saved_consensus_gives_the_snapshots_labels():
    labels = label(planted(300))
    snapshot = WORKSPACE.snapshot()
    verdict = refitted(snapshot)[0].decide(snapshot.evidence())
    assert verdict.labels.tolist() == label_codes(labels["label"]).tolist()


def test_gold_rows_take_their_label_and_are_marked():
    reviews = planted(100)
    labels = label(reviews, gold=reviews[:30].rename(columns={"truth": "gold"})[["id", "gold"]])
    assert labels["fitted"].tolist() == [True] * 30 + [False] * 70
    assert labels["label"][:30].tolist() == reviews["truth"][:30].tolist()


@pytest.mark.parametrize("consensus", ["learned", "majority"])
def test_a_correction_outranks_the_votes_in_every_later_snapshot(consensus):
    reviews = planted(50)
    row = int((label(reviews, consensus=consensus)["label"] == "positive").argmax())
    with WORKSPACE.writing() as ledger:
        ledger.correct(text_keys([reviews["text"][row]]), [NEGATIVE])
        snapshot = relabel_latest(WORKSPACE, ledger)
    assert snapshot.table["label"][row] == "negative"
    assert snapshot.manifest["summary"]["changed"]["rows"] >= 1
    assert (
        label(reviews[::-1], consensus=consensus).set_index("id")["label"][reviews["id"][row]] == "negative"
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"labelers": "vadr"}, "Did you mean 'vader'"),
        ({"labelers": "free:a,free:a"}, "twice"),
        ({"consensus": "vote"}, "no consensus method called 'vote'"),
        ({"consensus": "feature-fusion"}, "--gold"),
        ({"options": {"free": {"volume": 1}}}, "no setting 'volume'"),
        ({"options": {"vadre": {"positive": 1}}}, "vadre"),
        ({"budget": -1}, "budget"),
        ({"out": Path("labels.doc")}, "labels.doc"),
        ({"out": Path("in.csv")}, "in.csv"),
    ],
)
def test_bad_settings_are_refused_before_any_text_is_sent(scripted, settings, message):
    planted(5).to_csv("in.csv", index=False)
    with pytest.raises(InputError, match=message):
        label("in.csv", **settings)
    assert not scripted.asked


def test_a_second_run_on_the_workspace_is_turned_away():
    with WORKSPACE.writing(), pytest.raises(InputError, match="Another sentivote run"):
        label(planted(5))


@pytest.mark.parametrize("name", ["self", "status", "_row", "_key", "_id", "Size, cm"])
def test_any_column_can_be_kept(name):
    labels = label(planted(5).assign(value="mine").rename(columns={"value": name}), keep=[name, name])
    assert (labels == "mine").all().sum() == (WORKSPACE.snapshot().table == "mine").all().sum() == 1


def test_a_student_on_the_panel_votes_and_its_training_rows_are_marked():
    taught, new = planted(120), planted(30, seed=1)
    sentivote.train(taught.rename(columns={"truth": "gold"}), student="tfidf", out="model")
    labels = label(pd.concat([taught, new]), "free:a,student:model")
    assert labels["fitted"].tolist() == [True] * 120 + [False] * 30
    assert (labels["vote_student:model"] == labels["truth"]).all()


def test_a_series_or_a_list_of_texts_is_labelled_and_a_list_of_files_is_read():
    Path("sentivote.toml").write_text('text = ["title", "body"]')
    Path("data").mkdir()
    texts = pd.Series(["It was lovely", "data", None, "It was awful"], index=[9, 7, 5, 3], name="anything")
    quiet = {"options": {"free": {"noise": 0}}}
    labels = label(texts, "free:a", **quiet)
    assert labels["vote_a"][[9, 3]].tolist() == ["positive", "negative"]
    assert labels["status"][5] == "no_text"
    assert label(texts.tolist(), "free:a", **quiet)["text"].tolist() == labels["text"].tolist()

    planted(5).to_csv("in.csv", index=False)
    assert len(label(["in.csv"], "free:a", text="text")) == 5
    with pytest.raises(InputError, match="no such file"):
        label(["in.csv", "typo.csv"], "free:a", text="text")


@pytest.mark.parametrize(
    "out",
    [
        "new/../february.csv",
        "january.csv",
        ".sentivote/snapshots/0001/labels.parquet",
        "copy/manifest.json",
        ".sentivote/unfinished/run-2.parquet",
    ],
)
def test_the_output_replaces_no_input_and_nothing_stored(out):
    for name in ("january.csv", "february.csv"):
        planted(5).to_csv(name, index=False)
    label("january.csv", out="labels.csv")
    shutil.copytree(WORKSPACE.snapshot().path, "copy")
    with pytest.raises(InputError, match="Choose another name"):
        label("february.csv", out=out)
    label("february.csv", out="labels.csv")


def test_the_printed_summary_gives_an_error_only_for_languages_with_enough_rows():
    reviews = pd.concat([planted(30), pd.DataFrame({"id": ["z"], "text": ["这个质量很好"], "rating": [5]})])
    summary = label(reviews, "free:a,free:b", language=None).attrs["summary"]
    _, english, *_, rare = language_lines(summary)
    assert "wrong; read by a, b" in english
    assert rare.endswith("zh 1")
