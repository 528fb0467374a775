"""`train`, `score` and `export` as users meet them."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote.api.students import stream_scores
from sentivote.engine import scoring, training
from sentivote.engine.training_set import read_training_set
from sentivote.flows.server import prefect_api
from sentivote.flows.students import score_flow, train_flow
from sentivote.keys import text_keys
from sentivote.settings import load_settings
from sentivote.store.workspace import Workspace
from sentivote.trainers import load_model
from tests.made_up import reviews, tiny_options
from tests.scripted import Killed, label

TFIDF = ("--student", "tfidf")
COLUMNS = ["id", "text", "rating", "label", "confidence", "p_negative", "p_neutral", "p_positive", "status"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "model"
    workspace = folder.with_name("workspace")
    sentivote.train(reviews(150), out=folder, student="tfidf", language="en", workspace=workspace)
    return folder


def voted_reviews(rows, seed=0):
    """Reviews that the scripted labelers understand."""
    table = reviews(rows, seed)
    clues = table.pop("gold").map({"negative": " awful", "neutral": " passable", "positive": " lovely"})
    return table.assign(text=table["text"] + clues)


def test_from_the_latest_snapshot_to_scores_that_are_compared_with_stars_and_labelers(
    sentivote_cli, scripted
):
    voted_reviews(90, seed=1).to_csv("new.csv", index=False)
    label("new.csv", ask_all=True)
    taught = voted_reviews(240)
    taught.loc[:20, "rating"] = 1
    labels = label(taught, consensus="majority", ask_all=True)
    status, out, _ = sentivote_cli("train", *TFIDF, "--folds", 3, "--out", "model")
    assert (status, "±" in out) == (0, True)

    trained, kept = load_model("model"), labels["status"] == "kept"
    assert not kept.all()
    assert trained.saw(text_keys(labels["text"])).tolist() == kept.tolist()
    assert sum(run["rows"] for run in trained.manifest["folds"]["runs"]) == trained.manifest["texts"]
    assert "`a`, `b`, `c`" in Path("model/README.md").read_text()
    with Workspace(Path(".sentivote")).ledger() as ledger:
        assert ledger.models() == [(str(Path("model").resolve()), "0002")]

    summary = json.loads(sentivote_cli("score", "model", "new.csv", "--out", "scores.csv", "--json")[1])
    scores, compared = pd.read_csv("scores.csv"), {each["with"]: each for each in summary["agreement"]}
    codes = scores["label"].map({"negative": 0, "neutral": 1, "positive": 2})
    assert list(compared) == ["stars", "a", "b", "c"]
    assert compared["stars"]["correlation"] == pytest.approx(codes.corr(scores["rating"]))
    assert compared["stars"]["agreement"] == pytest.approx((2 * codes + 1 == scores["rating"]).mean())
    assert compared["a"]["agreement"] > 0.7
    assert sentivote_cli("export", "model", "--out", "exported")[0] == 0


def test_a_labels_file_teaches_its_kept_rows_and_probabilities_whatever_the_settings_call_the_text(model):
    table = sentivote.score(model, reviews(60, seed=1)).drop(columns="gold")
    table["vote_emulated-google"], table["status"] = table["label"], ["kept"] * 45 + ["unsure"] * 15
    table.to_csv("labels.csv", index=False, sep=";", decimal=",")
    Path("sentivote.toml").write_text('text = ["body"]\nrating = "stars"')
    summary = sentivote.train("labels.csv", out="model", student="tfidf").attrs["summary"]
    assert (summary["rows"], summary["simulated"]) == (45, ["emulated-google"])
    assert "Simulated votes: emulated-google" in Path("model/README.md").read_text()
    assert read_training_set("labels.csv", load_settings()).examples.targets.max() < 1
    assert len(sentivote.score("model", "labels.csv")) == 60


def test_a_shops_own_status_is_ignored_a_missing_label_is_noted_and_contacts_stay_out():
    table = reviews(40, labels=("negative", "positive")).assign(status=["pending"] + ["shipped"] * 39)
    table["text"] += " ask zebediah.quux@example.org or 07700900123 about order AB48151623"
    summary = sentivote.train(table, out="model", student="tfidf").attrs["summary"]
    assert summary["rows"] == 40
    assert summary["notes"] == ["No kept review is neutral, so the model never gives that label."]
    pieces = " ".join(json.loads(Path("model/tokenizer.json").read_bytes())["model"]["vocab"])
    assert not re.search(r"zeb|quux|\d\d", pieces)


def test_a_folder_keeps_every_files_columns_and_none_of_them_is_overwritten(model, sentivote_cli):
    Path("in").mkdir()
    Path("in/a.csv").write_text("text,stars,shop\nvery great,5,A\nso bad,kettle,B\nso good,4,C\n")
    reviews(150).head(2).assign(price=3).to_parquet("in/b.parquet")
    assert sentivote_cli("score", model, "in", "--out", "in/a.csv")[0] == 2
    scores = sentivote.score(model, "in", "out.parquet")
    assert scores["id"].tolist() == list("12345")
    assert scores["fitted"].tolist() == [False] * 3 + [True] * 2
    assert (scores["shop"].tolist(), scores["price"].tolist()) == ([*"ABC", "", ""], ["", "", "", "3", "3"])
    assert "kettle" in scores.attrs["summary"]["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("in.csv", "--out", "mine"), "never replaced"),
        (("in.csv", "--out", "in.csv"), "never replaced"),
        (("in.csv", "--out", "in.csv/model"), "cannot be written"),
        (("in.csv", "--out", "new", "--student", "gr"), "Did you mean 'gru'"),
        (("in.csv", "--out", "new", "--student", "gru", "--set", "gru.epoch=3"), "no setting 'epoch'"),
        (("in.csv", "--out", "new", "--student", "bert", "--set", "bert.encoder=./none"), "no model in"),
        (("in.csv", "--out", "new", *TFIDF, "--folds", 1), "2 or more"),
        (("in.csv", "--out", "new", *TFIDF, "--folds", 50), "too few"),
        (("positive.csv", "--out", "new"), "only positive"),
        (("unlabelled.csv", "--out", "new"), "column 'label'"),
        (("--out", "new"), "no snapshot"),
    ],
)
def test_bad_requests_are_refused_and_nothing_is_touched(sentivote_cli, arguments, message):
    reviews(30).to_csv("in.csv", index=False)
    reviews(30, labels=["positive"]).to_csv("positive.csv", index=False)
    reviews(30).drop(columns="gold").to_csv("unlabelled.csv", index=False)
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("mine")
    before = set(Path().rglob("*"))
    status, _, errors = sentivote_cli("train", *arguments)
    assert (status, set(Path().rglob("*"))) == (2, before)
    assert message in errors


@pytest.mark.parametrize(("seed", "fits_left"), [(0, 2), (1, 4)])
def test_the_same_training_goes_on_where_it_stopped_and_another_starts_afresh(monkeypatch, seed, fits_left):
    fits, fit = [], training.TrainedStudent.fit

    def fit_until_the_disk_fills(*arguments):
        fits.append(1)
        if len(fits) == 3:
            raise OSError("disk full")
        return fit(*arguments)

    monkeypatch.setattr(training.TrainedStudent, "fit", fit_until_the_disk_fills)
    with pytest.raises(OSError, match="disk full"):
        sentivote.train(reviews(90), out="model", student="tfidf", folds=3)
    assert not Path("model").exists()
    Path(".draft-0123abcd-model").mkdir()
    table = sentivote.train(reviews(90), out="model", student="tfidf", folds=3, seed=seed)
    assert len(fits) - 3 == fits_left
    assert table["label"].tolist() == ["negative", "neutral", "positive"]
    assert {"f1", "f1_sd"} <= set(table)
    assert list(Path().iterdir()) == [Path("model")]


@pytest.mark.parametrize("killed", [False, True], ids=["saved", "killed as it is published"])
def test_forget_knows_a_model_trained_from_another_folder(scripted, monkeypatch, killed):
    taught = voted_reviews(60).assign(id=[f"R{7 * number}" for number in range(60)])
    labels = label(taught, workspace="shop/.sentivote")
    request = labels[labels["status"] == "kept"][["id", "text"]][:1]

    def save_and_die(model, folder, save=training.TrainedStudent.save):
        save(model, folder)
        raise Killed

    if killed:
        monkeypatch.setattr(training.TrainedStudent, "save", save_and_die)
    with suppress(Killed):
        training.Training(
            "shop/.sentivote/snapshots/0001", Path("model"), None, load_settings(student="tfidf")
        ).run()
    summary = sentivote.forget(request, workspace="shop/.sentivote").attrs["summary"]
    assert summary["models"] == [str(Path("model").resolve())]


def test_scores_have_a_row_for_each_row_and_keep_the_users_columns(model):
    Path("in.csv").write_text("id,text,stars,label,shop\n007,great,5,x,A\n008,,1,y,B\n007,awful,1,z,C\n")
    scores = sentivote.score(model, "in.csv", "out.parquet")
    assert list(scores) == [*COLUMNS, "label_original", "shop"]
    assert scores["id"].tolist() == ["007", "008", "007"]
    assert scores["label"].fillna("").tolist() == ["positive", "", "negative"]
    assert scores["status"][1] == "no_text"
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), scores)


def test_score_takes_texts_and_a_string_that_names_a_file_is_still_a_path(model):
    texts = pd.Series(["it is great", None, "it is awful"], index=[7, 8, 9])
    scores = sentivote.score(model, texts)
    assert scores["label"].fillna("").to_dict() == {7: "positive", 8: "", 9: "negative"}
    assert sentivote.score(model, ["it is great"])["label"].tolist() == ["positive"]
    reviews(3).to_csv("in.csv", index=False)
    assert len(sentivote.score(model, "in.csv")) == len(sentivote.score(model, ["in.csv"])) == 3
    with pytest.raises(sentivote.InputError, match="No reviews"):
        sentivote.score(model, [])


def test_chunks_change_nothing_and_training_texts_are_marked_wherever_they_stand(model, monkeypatch):
    table = pd.concat(
        [reviews(50, seed=1), reviews(150).head(5), pd.DataFrame({"text": [""] * 30, "rating": 3})]
    )
    table["vote_mine"] = table["gold"]
    whole = sentivote.score(model, table).reset_index(drop=True)
    table.to_csv("in.csv", index=False)
    monkeypatch.setattr(scoring, "CHUNK_ROWS", 10)
    chunked = sentivote.score(model, "in.csv")
    assert np.flatnonzero(whole["fitted"]).tolist() == [50, 51, 52, 53, 54]
    pd.testing.assert_frame_equal(chunked[[*COLUMNS, "fitted"]], whole[[*COLUMNS, "fitted"]])
    for scores in (whole, chunked):
        compared = scores.attrs["summary"]["agreement"]
        assert [(each["with"], each["rows"]) for each in compared] == [("stars", 50), ("mine", 50)]


def test_score_warns_of_a_language_that_the_model_was_not_taught(model, sentivote_cli):
    texts = ["Die Tasse ist wunderschön, und die Lieferung war wirklich sehr schnell.", "Super"]
    pd.DataFrame({"text": texts}).to_csv("in.csv", index=False)
    status, _, errors = sentivote_cli("score", model, "in.csv", "--out", "out.csv")
    assert (status, "(de 1)" in errors) == (0, True)


def test_score_overwrites_neither_its_input_nor_the_model(model, sentivote_cli):
    reviews(3).to_csv("in.csv", index=False)
    assert sentivote_cli("score", model, "in.csv", "--out", "in.csv")[0] == 2
    assert sentivote_cli("score", model, "in.csv", "--out", model / "manifest.json")[0] == 2
    assert load_model(model).student.name == "tfidf"


def test_score_imports_nothing_heavy():
    options = {"gru": tiny_options("none")["gru"]}
    sentivote.train(reviews(30), out="gru", student="gru", options=options)
    reviews(3).to_csv("in.csv", index=False)
    code = (
        "import sys, sentivote; sentivote.score('gru', 'in.csv');"
        "print(sorted({'torch', 'transformers', 'sklearn', 'prefect'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_flows_to_deploy_take_paths():
    reviews(60).to_csv("in.csv", index=False)
    with prefect_api():
        assert train_flow("in.csv", "model", {"student": "tfidf"})["texts"] == 60
        assert score_flow("model", "in.csv", "out.csv", {})["fitted"] == 60


def test_a_cluster_gives_the_same_scores(model):
    from distributed import LocalCluster

    table = reviews(40, seed=2)
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as cluster:
        remote = sentivote.score(model, table, dask=cluster.scheduler_address)
        table.to_csv("in.csv", index=False)
        stream_scores(model, "in.csv", "out.csv", dask=cluster.scheduler_address)
    assert pd.read_csv("out.csv")["label"].tolist() == remote["label"].tolist()
    pd.testing.assert_frame_equal(remote, sentivote.score(model, table))
