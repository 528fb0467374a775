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
    assert WORKSPACE.ledger_path.read_bytes().count(text_keys([secret])[0].encode()) == 1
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
