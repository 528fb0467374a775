"""One rule for which review is which, as repeats and gold meet it. Erasure has tests of its own."""

import numpy as np
import pandas as pd
import pytest

import sentivote
from sentivote import InputError
from sentivote.reviews import read_reviews
from sentivote.settings import Settings
from tests.scripted import label, planted

pytestmark = pytest.mark.usefixtures("scripted")


def read(*tables, **settings):
    return read_reviews(list(tables), Settings(**settings))


@pytest.mark.parametrize(
    ("ids", "kind"),
    [
        (range(1, 41), "counter"),
        (range(40), "counter"),
        ([f"R{number:04}" for number in range(40, 0, -1)], "counter"),
        (range(501, 541), "own"),
        ([f"{number * 7919:x}" for number in range(40)], "own"),
        ([*range(1, 21)] * 2, "customer"),
        ([number % 30 * 13 for number in range(40)], "customer"),
    ],
)
def test_the_kind_of_id(ids, kind):
    assert read(planted(40).assign(id=ids)).files[0]["ids"] == kind


@pytest.mark.parametrize("customers", [700, 900])
def test_every_review_of_a_customer_counts(customers):
    ids = np.random.default_rng(0).permutation(np.arange(1000) % customers + 5000)
    reviews = read(planted(1000).assign(id=ids))
    assert reviews.table["counted"].all()
    assert read(planted(50).assign(customer=ids[:50] % 49), id="customer").table["counted"].all()


@pytest.mark.parametrize(
    ("column", "edits", "added"), [("id", 20, False), ("id", 200, True), ("review_id", 200, False)]
)
def test_true_edits_count_once_and_are_told_of(column, edits, added):
    first = planted(1000).assign(id=np.arange(1000) * 7 + 5000)
    later = first[:edits].assign(text=(first["text"] + ". " if added else "") + "It broke since")
    reviews = read(pd.concat([first, later]).rename(columns={"id": column}))
    assert reviews.table["counted"].tolist() == [False] * edits + [True] * 1000
    assert f"newest version counts: {edits}" in reviews.notes[0]


def test_two_shops_whose_numbers_overlap_hold_no_edits():
    shops = planted(300).assign(id=range(1000, 1300)), planted(300, seed=1).assign(id=range(1250, 1550))
    assert read(*shops).table["counted"].all()


@pytest.mark.parametrize("rows", [60, 5])
def test_gold_by_an_id_that_two_exports_give_is_refused_until_it_has_the_text(rows):
    months = [planted(300).assign(id=range(1, 301)), planted(rows, seed=1).assign(id=range(1, rows + 1))]
    gold = months[0][:20].rename(columns={"truth": "gold"})
    with pytest.raises(InputError, match="ambiguous"):
        label(months, gold=gold[["id", "gold"]])
    assert label(months, gold=gold)["fitted"].tolist() == [row < 20 for row in range(300 + rows)]
    with pytest.raises(InputError, match="ambiguous"):
        sentivote.evaluate(label(months), gold[["id", "gold"]])


def test_gold_with_the_texts_of_another_export_lands_nowhere():
    gold = planted(20, seed=1).assign(id=range(20)).rename(columns={"truth": "gold"})
    with pytest.raises(InputError, match="labels none"):
        label(planted(20).assign(id=range(20)), gold=gold)


def test_gold_that_matches_little_or_disagrees_with_itself_is_named():
    reviews = planted(30)
    reviews.loc[1, ["text", "rating"]] = reviews.loc[0, ["text", "rating"]]
    gold = pd.DataFrame({"id": ["r0-0", "r0-1", *(f"x{number}" for number in range(18))], "gold": "negative"})
    gold.loc[0, "gold"] = "positive"
    labels = label(reviews, gold=gold)
    assert labels["label"][:2].tolist() == ["positive", "negative"]
    notes = " ".join(labels.attrs["summary"]["notes"])
    assert "none of these rows: 18 of 20 ('x0'" in notes
    assert "two different gold labels: 1 (ids 'r0-0', 'r0-1')" in notes


def test_fuse_gives_no_review_the_votes_of_another_with_its_id():
    votes = pd.DataFrame({"id": range(1, 6), "labeler": "a", "label": "positive"})
    reviews = pd.concat([planted(5, seed).assign(id=range(1, 6)) for seed in (0, 1)])
    with pytest.raises(InputError, match="several reviews"):
        sentivote.fuse(votes, reviews=reviews)
