import numpy as np
import pandas as pd
import pytest

from sentivote.errors import InputError
from sentivote.identity import identities
from sentivote.keys import text_keys
from sentivote.reviews import parse_labels, read_gold, read_labelled, read_votes, write_table
from sentivote.reviews.names import original
from sentivote.sentiment import ALL_CLASSES, TWO_CLASSES
from sentivote.settings import Settings
from tests.reviews.helpers import saved


def rows(ids, texts=None):
    table = pd.DataFrame({"id": ids})
    return identities(table if texts is None else table.assign(text=texts, key=text_keys(texts)))


def test_labels_as_people_type_them():
    cells = pd.Series([" Positive.", "NEG", "mixed", "ｎｅｕｔｒａｌ", "", None, "n/a"])
    assert parse_labels(cells, "x").tolist() == [2, 0, 1, 1, -1, -1, -1]


@pytest.mark.parametrize("cell", ["postive", "0"])
def test_an_unknown_label_is_shown_with_its_row(cell):
    with pytest.raises(InputError, match=f"(?s)The sheet holds an unknown label, first in row 2.*'{cell}'"):
        parse_labels(pd.Series(["positive", cell]), "The sheet")


def test_gold_by_id():
    gold = read_gold(saved("Checked in May\nID;Label\nb;negative\n7;positive\nb;Negative\nc;\n"))
    assert gold.match(rows(["007", "b", "c", "b"])).tolist() == [2, 0, -1, 0]
    assert gold.match(rows(["007", "7"])).tolist() == [-1, 2]
    with pytest.raises(InputError, match=r"(?s)labels none of these reviews.*'b'.*'x'"):
        gold.match(rows(["x"]))


def test_gold_by_text_leaves_out_disputed_texts():
    gold = read_gold(saved("text,gold\n Good ,positive\nHm,neutral\nHm,negative\n"))
    assert gold.match(rows(["1", "2", ""], ["Hm", "Good", "Bad"])).tolist() == [-1, 2, -1]


def test_gold_whose_ids_are_another_numbering_goes_by_text():
    gold = read_gold(saved("id,text,gold\n0,Good,positive\n1,Bad,negative\n2,Hm,neutral\n"))
    assert gold.match(rows([1, 2, 3], ["Good", "Bad", "Hm"])).tolist() == [2, 0, 1]
    assert gold.match(rows([0, 1, 2], ["Good", "Title\nBad", "Title\nHm"])).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,gold\n1,positive\n1,negative\n", "two different labels to one review"),
        ("id,gold\n1,\n", "no label yet"),
        ("id,mark\n1,positive\n", "column 'gold'"),
        ("gold\npositive\n", "column 'id'"),
    ],
)
def test_bad_gold(content, cause):
    with pytest.raises(InputError, match=cause):
        read_gold(saved(content))


def test_labelled_reviews():
    _, codes = read_labelled(saved("review,Sentiment\nGood,positive\nHm,\n"), Settings())
    assert codes.tolist() == [2, -1]
    ours = "text,label,p_negative,p_neutral,p_positive,status,gold\nHm,neutral,0,1,0,tie,positive\n"
    reviews, codes = read_labelled(saved(ours), Settings())
    assert (codes[0], reviews.others[original("status")][0]) == (1, "tie")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
def test_votes_in_each_format(suffix):
    votes = [
        ("9", "a", "positive", "0,5"),
        ("007", "A", "neg", "80%"),
        ("007", "b", "neutral", ""),
        ("9", "b", "", ""),
    ]
    write_table(pd.DataFrame(votes, columns=["id", "labeler", "label", "confidence"]), f"v.{suffix}")
    ids, (a, b), classes = read_votes(f"v.{suffix}")
    assert (ids.tolist(), classes) == (["9", "007"], ALL_CLASSES)
    assert (a.labels.tolist(), a.voter.scale, a.voter.classes) == ([2, 0], "confidence", TWO_CLASSES)
    np.testing.assert_allclose(a.scores, [[0.5], [0.8]])
    assert (b.labels.tolist(), b.scores.shape) == ([-1, 1], (2, 0))


def test_votes_with_a_column_for_each_labeler():
    _, ballots, classes = read_votes(saved("id,label,vote_a,vote_b\n1,neutral,pos,\n2,neutral,neg,pos\n"))
    assert {each.voter.name: each.labels.tolist() for each in ballots} == {"a": [2, 0], "b": [-1, 2]}
    assert classes == TWO_CLASSES


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("1,a,pos,1\n1,a,neg,1", "'a' gives two different labels to the id '1'"),
        ("1,a,pos,high", "holds 'high'"),
        ("1,,pos,1", "Row 1 has no id or no labeler"),
        ("", "holds no votes"),
    ],
)
def test_bad_votes(lines, cause):
    with pytest.raises(InputError, match=cause):
        read_votes(saved("id,labeler,label,confidence\n" + lines))


def test_another_months_gold_is_not_matched_by_row_number():
    gold = read_gold(pd.DataFrame({"id": [1, 2], "text": ["Fine", "Poor"], "gold": ["positive", "negative"]}))
    with pytest.raises(InputError, match="texts must match"):
        gold.match(rows(["1", "2"], ["Broken", "Lovely"]))


def test_our_own_label_is_never_taken_for_gold():
    ours = pd.DataFrame({"id": ["a"], "label": "positive", "p_negative": 0, "p_neutral": 0, "p_positive": 1})
    assert read_gold(ours.assign(sentiment="negative")).match(rows(["a"])).tolist() == [0]
    with pytest.raises(InputError, match="'gold'"):
        read_gold(ours)
