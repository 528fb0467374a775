import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.plugins import METHODS

COLUMNS = "id text rating label confidence p_negative p_neutral p_positive status majority".split()  # noqa: SIM905


def votes_of(**rows):
    """Votes from one letter for each labeler: + positive, - negative, 0 neutral, . none."""
    names = {"+": "positive", "-": "negative", "0": "neutral"}
    return pd.DataFrame(
        [
            {"id": review, "labeler": "abcde"[position], "label": names[vote]}
            for review, cast in rows.items()
            for position, vote in enumerate(cast)
            if vote != "."
        ]
    )


def planted(labels, rows=300):
    random = np.random.default_rng(0)
    gold = pd.DataFrame({"id": [f"{row:04}" for row in range(rows)], "gold": random.choice(labels, rows)})
    votes = [
        gold[["id"]].assign(
            labeler=name,
            label=gold["gold"].where(random.random(rows) < 0.8, random.choice(labels, rows)),
            confidence=random.uniform(0.6, 1, rows) * scale,
        )
        for name, scale in {"a": 1, "b": 100, "c": 5, "d": 1}.items()
    ]
    return pd.concat(votes), gold


@pytest.mark.parametrize("labels", [["negative", "positive"], ["negative", "neutral", "positive"]], ids=len)
@pytest.mark.parametrize("method", METHODS.built_in)
def test_every_method_finds_planted_labels(method, labels):
    votes, gold = planted(labels)
    fused = sentivote.fuse(votes, consensus=method, gold=gold[:60])
    assert fused["id"].tolist() == gold["id"].tolist()
    assert (fused["label"] == gold["gold"])[60:].mean() > 0.85
    assert set(fused["label"].dropna()) == set(labels)
    assert (fused["p_neutral"] > 0).any() == ("neutral" in labels)
    assert json.loads(json.dumps(fused.attrs["summary"], allow_nan=False))["classes"] == len(labels)


def test_the_command_writes_the_labels_and_nothing_else(sentivote_cli):
    votes_of(**{"007": "++-", "008": "--."}).to_csv("votes.csv", index=False)
    status, out, _ = sentivote_cli("fuse", "votes.csv", "--consensus", "majority", "--out", "o.csv", "--json")
    summary, written = json.loads(out), pd.read_csv("o.csv", dtype=str)
    assert status == 0
    assert (summary["rows"], summary["status"], summary["cost_usd"]) == (2, {"kept": 2}, 0)
    assert (summary["alpha"], summary["asked"]) == (pytest.approx(1 / 3), {"a": 0, "b": 0, "c": 0})
    assert written.columns.tolist() == [*COLUMNS, "vote_a", "vote_b", "vote_c", "decided_by"]
    assert written[["id", "label"]].to_numpy().tolist() == [["007", "positive"], ["008", "negative"]]
    assert sorted(path.name for path in Path().iterdir()) == ["o.csv", "votes.csv"]


def test_the_printed_summary(sentivote_cli):
    votes, gold = planted(["negative", "positive"])
    votes.to_csv("votes.csv", index=False)
    gold[:20].to_csv("gold.csv", index=False)
    _, out, _ = sentivote_cli("fuse", "votes.csv", "--gold", "gold.csv", "--out", "o.parquet")
    assert "300 rows, in 2 classes" in out
    assert "20 rows have their gold label" in out


def test_neither_fuse_nor_evaluate_loads_prefect_or_torch():
    votes, gold = planted(["negative", "positive"])
    votes.to_csv("votes.csv", index=False)
    gold.to_csv("gold.csv", index=False)
    script = (
        "import sys, sentivote; sentivote.evaluate(sentivote.fuse('votes.csv'), 'gold.csv');"
        "print(sorted({'prefect', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_reviews_give_the_order_the_stars_and_the_other_columns():
    votes = votes_of(v="++--", w="++--", x="++--", y="+++.", extra="--..")
    reviews = pd.DataFrame(
        {
            "id": ["y", "x", "w", "v", "silent", "blank", "v"],
            "text": ["Ys", "Xs", "Ws", "=Vs", "Hm", "", "=Vs"],
            "stars": [4, None, 2, 10, 6, 6, 10],
            "shop": list("ABCDEFG"),
        }
    )
    fused = sentivote.fuse(votes, reviews=reviews, consensus="majority")
    assert fused["id"].tolist() == [*reviews["id"], "extra"]
    assert fused["status"].tolist() == [
        *["rating_conflict", "tie", "kept", "kept", "no_votes", "no_text", "kept", "kept"]
    ]
    assert fused["label"][[2, 3, 6, 7]].tolist() == ["negative", "positive", "positive", "negative"]
    assert fused["shop"][:7].tolist() == list("ABCDEFG")
    notes = " ".join(fused.attrs["summary"]["notes"])
    assert "'extra'" in notes
    assert "not in the votes: 2" in notes


def test_reviews_may_hold_only_stars(sentivote_cli):
    votes_of(x="+-", y="+-").to_csv("votes.csv", index=False)
    Path("stars.csv").write_text("id,stars\nx,1\ny,5\n")
    sentivote_cli("fuse", "votes.csv", "--reviews", "stars.csv", "--consensus", "majority", "--out", "o.csv")
    assert pd.read_csv("o.csv")["label"].tolist() == ["negative", "positive"]


def test_a_repeated_review_counts_once_in_fitting_and_agreement():
    votes, gold = planted(["negative", "neutral", "positive"])
    reviews = gold[["id"]].assign(text="Review " + gold["id"])
    once = sentivote.fuse(votes, reviews=reviews)
    repeated = sentivote.fuse(votes, reviews=pd.concat([reviews, *[reviews[:10]] * 30]))
    pd.testing.assert_frame_equal(repeated[:300], once)
    assert repeated.attrs["summary"]["alpha"] == once.attrs["summary"]["alpha"]
    assert repeated.attrs["summary"]["repeats"] == 300


def test_gold_outranks_the_votes_and_can_bring_the_neutral_class():
    gold = pd.DataFrame({"id": ["x"], "gold": ["neutral"]})
    fused = sentivote.fuse(votes_of(x="+++", y="---"), gold=gold)
    assert fused[["label", "fitted"]].to_numpy().tolist() == [["neutral", True], ["negative", False]]
    assert fused.attrs["summary"]["classes"] == 3


def test_the_majority_stays_exact_when_given_gold():
    gold = pd.DataFrame({"id": ["x"], "gold": ["negative"]})
    fused = sentivote.fuse(votes_of(x="+++"), gold=gold, consensus="majority")
    assert fused["label"].tolist() == ["positive"]
    assert "--gold was not used" in fused.attrs["summary"]["notes"][0]


def test_adaptive_fusion_says_when_it_has_no_texts():
    fused = sentivote.fuse(votes_of(x="++-"), consensus="adaptive-fusion")
    assert "--reviews" in fused.attrs["summary"]["notes"][0]


@pytest.mark.parametrize(
    "reviews",
    [{"id": ["p", "q"], "text": ["Good", "Bad"]}, {"text": ["Good", "Bad"]}],
    ids=["other ids", "row numbers off by one"],
)
def test_reviews_that_do_not_belong_to_the_votes_are_refused(reviews):
    with pytest.raises(InputError, match="--id"):
        sentivote.fuse(votes_of(**{"0": "++", "1": "--"}), reviews=pd.DataFrame(reviews))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "votes.csv"], "also an input"),
        (["--out", "shop/reviews.csv", "--reviews", "shop"], "also an input"),
        (["--out", "o.doc"], "format"),
        (["--out", "o.csv", "--consensus", "feature-fusion"], "--gold"),
        (["--out", "o.csv", "--consensus", "median", "--max-error", "0.1"], "--gold"),
        (["--out", "o.csv", "--consensus", "avrage"], "Did you mean 'average'"),
        (["--out", "o.csv", "--consensus", "average", "--set", "average.margin=2"], "margin"),
        (["--out", "o.csv", "--set", "avrage.margin=0.2"], "'avrage'"),
        (["--out", "o.csv", "--reviews", "missing.csv"], "no such file"),
    ],
)
def test_bad_input_changes_nothing(sentivote_cli, arguments, message):
    votes_of(x="++").to_csv("votes.csv", index=False)
    Path("shop").mkdir()
    Path("shop/reviews.csv").write_text("id,text\nx,Good\n")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, _, err = sentivote_cli("fuse", "votes.csv", *arguments)
    assert (status, message in err) == (2, True), err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
