from pathlib import Path

import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.engine.snapshots import refitted
from sentivote.engine.training import Training
from sentivote.keys import text_keys
from sentivote.settings import Settings
from sentivote.store import erasure
from sentivote.store.workspace import Workspace
from sentivote.trainers import TrainedStudent
from tests.scripted import Killed, label, planted, vector_of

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
    sentivote.train(WORKSPACE.snapshot().path, student="tfidf", out="model", workspace="elsewhere")
    seen = labels[labels["status"] == "kept"][:20]
    assert sentivote.forget(seen[["id"]])["name"].tolist() == [str(Path("model").resolve())]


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


def forget(**columns):
    return sentivote.forget(pd.DataFrame(columns)).attrs["summary"]


def blank_ids(labels):
    return labels["id"][labels["status"] == "no_text"].tolist()


def test_an_id_erases_no_row_that_merely_has_that_number():
    with_ids, without = planted(5).assign(id=range(101, 106)), planted(150, seed=1).drop(columns="id")
    label([with_ids, without], "free:a")
    label(without, "free:a")
    assert forget(id=[103])["snapshots"] == {"0001": 1}
    assert blank_ids(label(planted(150, seed=2).drop(columns="id"), "free:a")) == []
    assert blank_ids(label(planted(150, seed=3).assign(id=range(1, 151)), "free:a")) == []
    assert blank_ids(label(with_ids, "free:a")) == ["103"]


def test_an_unknown_id_beside_common_words_erases_nothing(sentivote_cli):
    reviews = pd.DataFrame({"id": ["a", "b"], "text": ["Good", "Good"]})
    label(reviews, "free:a")
    Path("requests.csv").write_text("id,text\nz,Good\n")
    status, _, message = sentivote_cli("forget", "requests.csv")
    assert (status, "nothing was erased" in message) == (2, True)
    assert blank_ids(label(reviews, "free:a")) == []
    assert forget(id=["z", "a"], text=["Good", "Good"])["not_found"] == ["z"]
    assert blank_ids(label(reviews, "free:a")) == ["a"]


def test_a_stock_sentence_of_any_length_goes_only_with_its_id():
    stock = "The product matches its description and the delivery was lovely."
    reviews = pd.DataFrame({"id": ["a", "b"], "text": [stock, stock]})
    label(reviews, "free:a")
    with pytest.raises(InputError, match="none of the listed"):
        forget(id=["z"], text=[stock])
    forget(id=["a"])
    assert blank_ids(label(reviews, "free:a")) == ["a"]


def test_a_distinctive_text_that_is_not_here_yet_is_kept_out():
    label(planted(3), "free:a")
    secret = "I live at the end of Mill Lane and the courier left it with my neighbour."
    for _ in range(2):
        with pytest.raises(InputError, match="none of the listed"):
            forget(text=[secret])
    assert blank_ids(label([secret, "Fine lamp"], "free:a")) == ["1"]


@pytest.mark.parametrize("ids", [["r0-1", "r0-3"], ["5001", "5003"], ["5001"], ["abc", "def"]])
def test_ids_need_no_header(ids):
    reviews = planted(5)
    reviews.loc[[1, 3][: len(ids)], "id"] = ids
    label(reviews, "free:a")
    Path("requests.csv").write_text("\n".join(ids) + "\n")
    summary = sentivote.forget("requests.csv").attrs["summary"]
    assert (summary["reviews"], summary["not_found"], summary["snapshots"]) == (
        len(ids),
        [],
        {"0001": len(ids)},
    )


def test_the_body_finds_a_review_that_was_read_with_its_title():
    reviews = planted(4).assign(title="Hello")
    reviews["text"] += ", and I have rather a lot more to say about it"
    label(reviews, "free:a", text=["title", "text"])
    assert forget(text=[reviews["text"][2]])["snapshots"] == {"0001": 1}
    assert blank_ids(label(reviews, "free:a", text=["title", "text"])) == ["r0-2"]


def test_an_edit_stays_forgotten_in_its_own_numbering_alone():
    january = planted(40).assign(id=range(1, 41))
    label(january, "free:a")
    forget(id=[7])
    edited = january.assign(text=january["text"].mask(january["id"] == 7, "It was awful after all"))
    assert blank_ids(label(edited.sample(frac=1, random_state=0), "free:a")) == ["7"]
    assert blank_ids(label(edited[6:7], "free:a")) == ["7"]

    february = planted(40, seed=1).assign(id=range(1, 41))
    assert blank_ids(label([february, edited], "free:a")) == ["7"]
    # The shop's list of requests only grows, and its 7 must not pass to February's.
    with pytest.raises(InputError, match="different texts"):
        forget(id=[7])
    assert february["text"][6] in stored_texts()


def test_a_customers_id_alone_is_ambiguous():
    reviews = planted(30).assign(id=[f"c{number % 20 * 37}" for number in range(30)])
    label(reviews, "free:a")
    with pytest.raises(InputError, match="different texts"):
        forget(id=["c37"])
    assert forget(id=["c37"], text=[reviews["text"][21]])["snapshots"] == {"0001": 1}
    assert (label(reviews, "free:a")["status"] == "no_text").tolist() == [row == 21 for row in range(30)]


def test_a_damaged_snapshot_is_named_and_the_rest_is_erased(sentivote_cli):
    for _ in range(2):
        label(planted(5), "free:a")
    (WORKSPACE.snapshot("1").path / "labels.parquet").write_bytes(b"broken")
    Path("requests.csv").write_text("id\nr0-2\n")
    status, out, _ = sentivote_cli("forget", "requests.csv")
    assert (status, "0001 is damaged" in out, "0002 (1 rows)" in out) == (3, True, True)


def test_an_erasure_that_is_interrupted_or_repeated_still_names_who_saw_the_review(monkeypatch):
    def killed(*_):
        raise Killed

    label(planted(5), "paid:p", budget=1)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(erasure, "_rewrite", killed)
        forget(id=["r0-2"])
    again = forget(id=["r0-2"])
    assert (again["services"], again["snapshots"]) == (["p"], {"0001": 1})
    assert forget(text=[planted(5)["text"][2]])["services"] == ["p"]


def test_a_text_in_flight_at_a_kill_counts_as_seen_though_its_run_was_replaced(scripted):
    scripted.killed_after = 0
    with pytest.raises(Killed):
        label(planted(1), "paid:p", budget=1)
    scripted.killed_after = float("inf")
    label(planted(1), "free:a")
    assert forget(id=["r0-0"])["services"] == ["p"]


def test_sentence_vectors_reach_the_consensus_beside_gold_and_are_erased():
    reviews = planted(20)
    label(reviews, "free:a,free:v")
    assert refitted(WORKSPACE.snapshot())[1].vectors is None
    label(reviews, "free:a,free:v", gold=reviews[:5].rename(columns={"truth": "gold"}))
    vectors = refitted(WORKSPACE.snapshot())[1].vectors
    assert [row.tobytes() for row in vectors] == list(map(vector_of, reviews["text"]))
    forget(id=["r0-3"])
    stored = WORKSPACE.ledger_path.read_bytes()
    assert [vector_of(text) in stored for text in reviews["text"]] == [row != 3 for row in range(20)]


def test_a_labels_files_row_goes_alone_where_there_are_no_ids():
    reviews = pd.DataFrame({"text": ["Good", "Good", "awful", "lovely", "passable"]})
    labels = label(reviews, "free:a")
    assert sentivote.forget(labels[1:2]).attrs["summary"]["snapshots"] == {"0001": 1}
    assert blank_ids(label(reviews, "free:a")) == ["2"]
    assert blank_ids(label(["Fine", "Good", "Soft", "Loud", "Slow"], "free:a")) == []


def test_a_file_whose_every_review_was_forgotten_is_still_labelled():
    label(planted(2), "free:a")
    forget(id=["r0-0", "r0-1"])
    assert blank_ids(label(planted(2), "free:a")) == ["r0-0", "r0-1"]


def test_a_model_killed_as_it_is_published_is_named(monkeypatch):
    def save_and_die(model, folder, save=TrainedStudent.save):
        save(model, folder)
        raise Killed

    labels = label(planted(120))
    monkeypatch.setattr(TrainedStudent, "save", save_and_die)
    with pytest.raises(Killed):
        Training(None, Path("model"), None, Settings(student="tfidf")).run()
    assert forget(id=labels["id"][:20])["models"] == [str(Path("model").resolve())]


@pytest.mark.parametrize(
    ("column", "then", "now"),
    [
        ("id", ["a", "b", "c"], ["x", "y", "z"]),
        ("id", ["1", "2", "3"], ["4", "5", "6"]),
        ("customer_id", ["a", "b", "c"], ["x", "y", "z"]),
    ],
)
def test_a_text_forgotten_by_its_id_is_barred_only_where_ids_cannot_tell(column, then, now):
    common = "The product is good and the delivery was on time, thank you"
    first = pd.DataFrame({column: then, "text": ["awful", common, "lovely"]})
    later = pd.DataFrame({column: now, "text": [common, common, "passable"]})
    label(first, "free:a", id=column)
    forget(**{column: then[1:2]})
    assert blank_ids(label(later, "free:a", id=column)) == []
    assert blank_ids(label(pd.concat([first, later]), "free:a", id=column)) == then[1:2]
    assert blank_ids(label([common, "Fine"], "free:a")) == ["1"]
    renumbered = pd.DataFrame({"id": [1, 2, 3], "text": ["Soft", "Loud", common]})
    assert blank_ids(label(renumbered, "free:a")) == ["3"]


def test_a_text_beside_an_id_that_is_not_here_yet_spares_other_ids():
    common = "The product is good and the delivery was on time, thank you"
    label(planted(3), "free:a")
    with pytest.raises(InputError, match="none of the listed"):
        forget(id=["x"], text=[common])
    assert blank_ids(label(pd.DataFrame({"id": ["x", "y"], "text": common}), "free:a")) == ["x"]


def test_a_bare_list_holds_ids_or_texts_but_never_both():
    def forget_lines(*lines):
        Path("requests.csv").write_text("\n".join(lines) + "\n")
        return sentivote.forget("requests.csv").attrs["summary"]

    texts = ["10", "awful lamp", "lovely lamp", "passable lamp"]
    label(pd.DataFrame({"id": ["5001", "5007", "5020", "5033"], "text": texts}), "free:a")
    with pytest.raises(InputError, match="none of the listed"):
        forget_lines("10", "11")
    with pytest.raises(InputError, match="'id' or 'text'"):
        forget_lines("5007", "lovely lamp")
    assert forget_lines("10", "5007")["reviews"] == 1
    assert forget_lines("5007", "10")["not_found"] == ["10"]
    assert forget_lines("lovely lamp", "passable lamp")["reviews"] == 2
    assert stored_texts() == {"10"}


def test_nothing_that_the_method_learned_from_a_forgotten_review_stays():
    reviews = planted(60)
    label(reviews, "free:a,free:v", gold=reviews[:40].rename(columns={"truth": "gold"}))
    assert WORKSPACE.snapshot().manifest["consensus"]["state"]["correction"]
    forget(id=["r0-3"])
    assert WORKSPACE.snapshot().manifest["consensus"]["state"] == {}
    assert len(refitted(WORKSPACE.snapshot())[1]) == 59
