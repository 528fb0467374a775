import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.reviews import write_table
from tests.scripted import label, planted

NEG, NEU, POS = "negative", "neutral", "positive"
LONG = "The same review, shown under every colour and size of this lamp."


@pytest.fixture
def labels():
    return pd.DataFrame(
        {
            "id": ["01", "02", "03", "04", "05"],
            "text": ["Not good", "Nice, but small", "Lovely", "=Awful", "Plain"],
            "rating": [2, 10, 10, 4, np.nan],
            "label": [NEG, NEU, POS, POS, NEU],
            "p_negative": [0.9, 0.1, 0.0, 0.4, 0.2],
            "p_neutral": [0.1, 0.7, 0.0, 0.0, 0.5],
            "p_positive": [0.0, 0.2, 1.0, 0.6, 0.3],
            "status": ["kept", "kept", "kept", "unsure", "kept"],
            "majority": [NEG, POS, POS, POS, None],
            "vote_lexicon": [NEG, POS, POS, None, None],
            "vote_count": [3, 1, 4, 1, 5],
        }
    )


def gold_of(*labels):
    return pd.DataFrame({"id": [f"0{row + 1}" for row in range(len(labels))], "gold": labels})


GOLD = gold_of(NEG, NEU, POS, NEG)


def summary_of(labels, gold=GOLD, **settings):
    return sentivote.evaluate(labels, gold, **settings).attrs["summary"]


def test_the_table_by_hand(labels):
    table = sentivote.evaluate(labels, GOLD).set_index("method")
    assert table["accuracy"].to_dict() == {"stars": 0.75, "lexicon": 0.5, "majority": 0.5, "consensus": 0.75}
    assert table.loc["lexicon", ["answered", "accuracy_if_answered", "lead"]].tolist() == [0.75, 2 / 3, 0.25]
    assert table.loc["consensus", ["f1_negative", "f1_neutral", "f1_positive"]].tolist() == [2 / 3, 1, 2 / 3]
    assert table.loc["consensus", "ece"] == pytest.approx((0.1 + 0.3 + 0 + 0.6) / 4)
    assert (table["accuracy_low"] < table["accuracy"]).all()


def test_slices_and_the_error_of_what_is_kept(labels):
    summary = summary_of(labels)
    slices = {each["slice"]: (each["rows"], each["accuracy"]["majority"]) for each in summary["slices"]}
    assert slices == {"negation": (1, 1), "short": (4, 0.5), "mixed": (1, 0)}
    errors = {point["share"]: point["error"] for point in summary["curve"]}
    assert (errors[0.7], errors[1]) == (0, 0.25)
    kept = {each["method"]: (each["share"], each["error"]) for each in summary["kept"]}
    assert kept == {"majority": (0.75, 1 / 3), "consensus": (0.75, 0)}


def test_equally_confident_rows_share_their_errors(labels):
    labels = labels.assign(label=POS, p_negative=0.0, p_neutral=0.0, p_positive=1.0)
    assert [point["error"] for point in summary_of(labels)["curve"]] == pytest.approx([0.75] * 11)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_fitted_rows_are_never_scored_in_any_format(labels, suffix):
    write_table(labels.assign(fitted=[False, False, False, True, True]), f"labels.{suffix}")
    summary = summary_of(f"labels.{suffix}")
    assert (summary["rows"], summary["left_out"]) == (3, {"no_gold": 1, "fitted": 1, "repeats": 0})
    assert summary["methods"][-1]["accuracy"] == 1


def test_a_copy_of_a_fitted_review_is_not_scored(labels):
    labels.loc[:1, ["text", "rating"]] = [LONG, 2]
    assert summary_of(labels.assign(fitted=labels["id"] == "02"))["left_out"]["fitted"] == 2


def test_repeats_do_not_narrow_the_intervals(labels):
    repeated = sentivote.evaluate(pd.concat([labels] * 50), GOLD)
    pd.testing.assert_frame_equal(repeated, sentivote.evaluate(labels, GOLD))
    assert repeated.attrs["summary"]["left_out"]["repeats"] == 49 * 4


def test_a_review_is_scored_when_only_its_copy_has_gold(labels):
    labels.loc[:1, ["text", "rating"]] = [LONG, 2]
    assert summary_of(labels, gold_of(None, NEG))["rows"] == 1


def test_two_class_gold_counts_neutral_as_wrong_and_also_scores_a_forced_choice(labels):
    table = sentivote.evaluate(labels, gold_of(NEG, POS, POS)).set_index("method")
    assert table.loc[["consensus", "consensus, two classes"], "accuracy"].tolist() == [2 / 3, 1]
    assert table.loc["consensus, two classes", "macro_f1"] == 1
    assert table["f1_neutral"].isna().all()
    assert "no neutral" in table.attrs["summary"]["notes"][0]


def test_the_scale_can_be_given_or_the_stars_left_out(labels):
    assert summary_of(labels, scale="0-100")["methods"][0]["accuracy"] == 0.5
    assert summary_of(labels, rating="none")["methods"][0]["method"] == "lexicon"


def test_the_settings_file_names_the_columns_of_the_export_and_not_ours(labels):
    Path("sentivote.toml").write_text('text = "Body"\nrating = "Rate"\nid = "Key"')
    assert summary_of(labels)["methods"][0]["accuracy"] == 0.75


def test_bare_labels_can_be_scored(labels):
    summary = summary_of(labels[["id", "label"]], gold_of(NEG, NEU, POS, NEG, NEU, NEU))
    assert [(row["method"], row["accuracy"], row["ece"]) for row in summary["methods"]] == [
        ("student", 0.8, None)
    ]
    assert (summary["curve"], summary["slices"]) == ([], [])
    assert summary["notes"] == ["Gold labels that belong to none of these rows: 1 of 6 ('06')."]


@pytest.mark.usefixtures("scripted")
def test_a_run_scores_the_same_as_a_snapshot_a_file_and_a_dataframe():
    reviews = planted(200)
    gold = reviews.rename(columns={"truth": "gold"})[["id", "gold"]]
    labels = label(reviews, out=Path("labels.csv"), gold=gold[:50], ask_all=True)
    table = sentivote.evaluate(labels.attrs["summary"]["snapshot"], gold)
    assert table["method"].tolist() == ["stars", "a", "b", "c", "majority", "consensus"]
    assert table["accuracy"].iloc[-1] == (labels["label"] == labels["truth"])[50:].mean()
    assert table.attrs["summary"]["left_out"]["fitted"] == 50
    for source in ("labels.csv", labels):
        pd.testing.assert_frame_equal(sentivote.evaluate(source, gold), table, atol=1e-4)


@pytest.mark.usefixtures("scripted")
def test_skipped_votes_are_no_errors_of_the_baselines():
    reviews = planted(5000)
    gold, accurate = reviews[["id"]].assign(gold=reviews["truth"]), {"free": {"noise": 0.9}}
    labels = label(reviews, out=Path("labels.csv"), options=accurate)
    assert labels.filter(like="vote_").isna().any(axis="columns").mean() > 0.3
    table = sentivote.evaluate("labels.csv", gold).set_index("method")
    pd.testing.assert_frame_equal(
        sentivote.evaluate(labels.attrs["summary"]["snapshot"], gold).set_index("method"), table, atol=1e-4
    )
    assert table["rows"]["consensus"] == 5000 > table["rows"]["majority"] == labels["panel_sample"].sum()

    complete = label(reviews, options=accurate, ask_all=True)
    assert "panel_sample" not in complete
    true = sentivote.evaluate(complete, gold).set_index("method")
    pd.testing.assert_series_equal(table["accuracy"], true["accuracy"], atol=0.02)

    elsewhere = sentivote.evaluate(labels, gold[~labels["panel_sample"]])
    assert elsewhere["method"].tolist() == ["stars", "consensus"]
    assert "--ask-all" in elsewhere.attrs["summary"]["notes"][0]


def test_the_printed_tables_fit_100_columns(labels, sentivote_cli):
    name = "vote_hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    labels.rename(columns={"vote_lexicon": name}).to_csv("labels.csv", index=False)
    GOLD.to_csv("gold.csv", index=False)
    status, out, _ = sentivote_cli("evaluate", "labels.csv", "--gold", "gold.csv")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 100
    assert name.removeprefix("vote_") in out
    assert "consensus 75.0 [30.1, 95.4]" in " ".join(out.split())
    _, out, _ = sentivote_cli("evaluate", "labels.csv", "--gold", "gold.csv", "--json")
    assert json.loads(out)["methods"][1]["method"] == name.removeprefix("vote_")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda labels: labels.drop(columns="label"), "no column 'label'"),
        (lambda labels: labels.assign(label="great"), "'great'"),
        (lambda labels: labels.assign(p_positive=55), "from 0 to 1"),
        (lambda labels: labels.assign(fitted="perhaps"), "true or false"),
        (lambda labels: labels.assign(fitted=True), "All 4 rows that have gold were used for fitting"),
        (lambda labels: labels.assign(id=list("vwxyz")), "labels none of these reviews"),
        (lambda labels: labels[:0], "no reviews"),
        (lambda labels: ".", "not a sentivote snapshot"),
    ],
)
def test_bad_input(labels, change, message):
    with pytest.raises(InputError, match=message):
        sentivote.evaluate(change(labels), GOLD)
