"""Whatever is made from a mock's votes says so."""

import json

import onnx
import pandas as pd
import pytest

import sentivote
from tests.scripted import label, planted

MOCK = ["mock-google"]


@pytest.fixture
def gold(scripted):
    reviews = planted(90)
    label(reviews, "free:a,mock-google", "labels.csv", ask_all=True)
    reviews[["id"]].assign(gold=reviews["truth"]).to_csv("gold.csv", index=False)
    return "gold.csv"


def marks(table):
    return table.attrs["summary"]["simulated"]


def test_the_mark_travels_through_fuse_and_evaluate_with_no_workspace(gold, sentivote_cli):
    commands = [("fuse", "labels.csv", "--out", "fused.csv"), ("evaluate", "fused.csv", "--gold", gold)]
    for command in commands:
        assert "Simulated votes: mock-google" in sentivote_cli(*command, "--workspace", "none")[1]
        assert json.loads(sentivote_cli(*command, "--workspace", "none", "--json")[1])["simulated"] == MOCK
    assert marks(sentivote.evaluate(".sentivote/snapshots/0001", gold)) == MOCK
    assert marks(sentivote.fuse(pd.read_csv("labels.csv").drop(columns="vote_mock-google"))) == []


def test_the_mark_travels_through_a_student(gold, sentivote_cli):
    sentivote.train(pd.read_csv("labels.csv")[:60], out="model", student="tfidf")
    assert "Simulated votes: mock-google" in sentivote_cli("export", "model", "--out", "exported")[1]
    properties = {each.key: each.value for each in onnx.load("exported/model.onnx").metadata_props}
    assert json.loads(properties["simulated"]) == MOCK
    assert marks(sentivote.evaluate(sentivote.score("model", "labels.csv"), gold)) == MOCK
    label(planted(20, seed=1), "free:a,student:model", "again.csv", ask_all=True)
    assert marks(sentivote.fuse("again.csv")) == ["student:model"]
