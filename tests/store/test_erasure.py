from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.keys import text_keys
from sentivote.store.workspace import Workspace
from tests.scripted import label, planted

pytestmark = pytest.mark.usefixtures("scripted")
WORKSPACE = Workspace(Path(".sentivote"))


def stored_texts():
    return {text for path in WORKSPACE.path.rglob("*.parquet") for text in pd.read_parquet(path)["text"]}


@pytest.mark.parametrize("columns", [["id"], ["text"], ["id", "text", "rating"]])
def test_a_forgotten_review_is_gone_and_stays_out(scripted, columns):
    reviews = planted(20)
    secret = reviews["text"][4]
    label(reviews, "free:a,paid:p", budget=1)
    scripted.fails = lambda name, text: name == "b"
    label(reviews, "free:a,free:b")

    witnesses = sentivote.forget(reviews[4:5][columns])

    assert witnesses.to_dict("records") == [{"kind": "service", "name": "p"}]
    assert witnesses.attrs["summary"]["snapshots"] == {"0001": 1, "0002": 1}
    assert stored_texts() == set(reviews["text"]) - {secret}
    assert WORKSPACE.ledger_path.read_bytes().count(text_keys([secret])[0].encode()) == (columns == ["text"])
    assert len(WORKSPACE.snapshot("1").evidence()) == 19

    scripted.asked.clear()
    later = label(reviews, "free:c")
    assert later["id"].tolist() == reviews["id"].tolist()
    assert later["status"][4] == "no_text"
    assert secret not in {*later["text"], *scripted.asked["c"], *stored_texts()}


def test_other_customers_who_wrote_the_same_few_words_stay():
    reviews = pd.DataFrame({"id": ["a", "b", "c"], "text": ["lovely", "lovely", "awful"]})
    label(reviews, "free:a")
    sentivote.forget(reviews[:1][["id"]])
    later = label(reviews, "free:a")
    assert (later["status"] == "no_text").tolist() == [True, False, False]
    assert later.attrs["summary"]["asked"] == {"a": 0}


def test_a_row_number_is_not_taken_for_an_id():
    label(planted(5)[["text"]], "free:a")
    with pytest.raises(InputError, match="list their text"):
        sentivote.forget(pd.DataFrame({"id": ["2"]}))
    assert len(stored_texts()) == 5


def test_a_kill_while_a_snapshot_is_swapped_loses_nothing():
    label(planted(5), "free:a")
    path = WORKSPACE.snapshot().path
    path.rename(path.with_name(".replaced-0001"))
    with WORKSPACE.writing():
        assert len(WORKSPACE.snapshot().table) == 5


def test_the_models_that_saw_a_review_are_named():
    reviews = planted(120)
    labels = label(reviews)
    sentivote.train(student="tfidf", out="model")
    seen = labels[labels["status"] == "kept"][:20]
    assert sentivote.forget(seen[["id"]])["name"].tolist() == [str(Path("model").resolve())]
    assert sentivote.forget(pd.DataFrame({"text": ["Never seen before"]})).empty


@pytest.mark.parametrize("columns", [["ref"], ["ref", "reason"], ["title", "text"], ["ref", "title", "text"]])
def test_a_request_is_read_with_the_columns_of_the_run(columns):
    reviews = (
        planted(5).rename(columns={"id": "ref"}).assign(title="Hello", reason="The customer wrote to us")
    )
    label(reviews, "free:a", id="ref", text=["title", "text"])
    assert sentivote.forget(reviews[2:3][columns]).attrs["summary"]["reviews"] == 1
    assert stored_texts() == set("Hello\n" + reviews["text"].drop(2))


def test_a_forgotten_id_stays_out_when_edited_but_its_few_words_stay_free():
    label(pd.DataFrame({"id": ["a", "b"], "text": ["lovely", "awful"]}), "free:a")
    sentivote.forget(pd.DataFrame({"id": ["a"]}))
    later = label(pd.DataFrame({"id": ["a", "c"], "text": ["lovely, and then some", "lovely"]}), "free:a")
    assert (later["status"] == "no_text").tolist() == [True, False]
    assert later.attrs["summary"]["rows"] == 2


def test_exports_that_each_count_from_one_need_the_text_too():
    months = [planted(5, seed).assign(id=range(1, 6)) for seed in (1, 2)]
    for reviews in months:
        label(reviews, "free:a")
    with pytest.raises(InputError, match="different texts"):
        sentivote.forget(pd.DataFrame({"id": [3]}))
    assert sentivote.forget(months[0][2:3]).attrs["summary"]["snapshots"] == {"0001": 1}
    assert "no_text" not in set(label(months[1], "free:a")["status"])


def test_no_note_carries_a_review_into_the_ledger_or_a_manifest():
    Path("in.csv").write_bytes("id,text\nx,The café was awful\ny,It was lovely\n".encode("cp1252"))
    assert "The café" in str(label("in.csv", "free:a").attrs["summary"]["notes"])
    for path in (WORKSPACE.ledger_path, WORKSPACE.snapshot().path / "manifest.json"):
        assert b"The caf" not in path.read_bytes()
