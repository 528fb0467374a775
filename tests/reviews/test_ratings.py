import pandas as pd
import pytest

from sentivote.errors import InputError
from sentivote.reviews import read_reviews
from sentivote.settings import Settings


def rated(ratings, **settings):
    frame = pd.DataFrame({"text": "Fine", "rating": ratings})
    return read_reviews(frame.astype(object), Settings(**settings))


@pytest.mark.parametrize(
    ("cell", "rating"),
    [
        ("4.0 out of 5 stars", 4),
        ("4/5", 4),
        ("4,5", 4.5),
        ("★★★★☆", 4),
        (" 4 ", 4),
        ("⭐️⭐️", 2),
        ("★★★½", 3.5),
        ("4,0 von 5 Sternen", 4),
        ("Rated 2 out of 5", 2),
        ("별 5개 중 4.0", 4),
        ("5 üzerinden 3,5", 3.5),
        ("Оценка 2 из 5", 2),
        ("٤ من ٥", 4),
        ("3,0 av 5 stjärnor Helt okej", 3),
        ("2 gwiazdki", 2),
        ("FIVE", 5),
        ("1 star", 1),
        ("４", 4),
        ("4.00E+00", 4),
    ],
)
def test_spellings(cell, rating):
    assert rated([cell]).table["rating"][0] == rating


@pytest.mark.parametrize(
    ("ratings", "scale", "stars"),
    [
        (["8", "9.0", "10"], "1-10", [4.11, 4.56, 5]),
        ([3, 4, 5], "1-5", [3, 4, 5]),
        ([1, 2], "1-5", [1, 2]),
        ([0.5, 4], "1-5", [1, 4]),
        (["1/10", "4/10"], "1-10", [1, 2.33]),
        ([0, 5, 10], "0-10", [1, 3, 5]),
    ],
)
def test_the_scale_is_a_usual_one_and_never_the_range_seen(ratings, scale, stars):
    reviews = rated(ratings)
    assert reviews.layout.scale == scale
    assert reviews.table["stars"].round(2).tolist() == stars


@pytest.mark.parametrize(
    "ratings", [[0, 1, 2], [0, 1, 2, 3, 4], [-1, 0, 1], [0.2, 0.9], [20, 60], ["4/5", "8/10"]]
)
def test_an_ambiguous_scale_offers_the_options(ratings):
    with pytest.raises(InputError, match=r"--scale.*--rating none"):
        rated(ratings)


def test_a_given_scale():
    assert rated([0, 1, 2], scale="0-2").table["stars"].tolist() == [1, 3, 5]
    assert rated([-1, 0, 1], scale="-1-1").table["stars"].tolist() == [1, 3, 5]
    with pytest.raises(InputError, match="such as 1-10"):
        rated([1], scale="ten")
    with pytest.raises(InputError, match="go up to 10"):
        rated([2, 9, 10], scale="1-5")


def test_junk_cells_have_no_rating_and_are_counted():
    reviews = rated(["Bajaj DX 2 Dry Iron"] * 3 + ["3999", "0", "", "n/a"] + ["4", "5"] * 500)
    assert reviews.layout.scale == "1-5"
    assert reviews.table["stars"].isna().sum() == 7
    assert "5 ('Bajaj DX 2 Dry Iron', '3999', '0')" in reviews.notes[0]


def test_a_scale_whose_low_end_is_best():
    marks = [1, 1, 2, 1, 5, 6, 6, 1]
    with pytest.raises(InputError, match=r"--scale 1-6 or, if 1 is best, --scale 6-1"):
        rated(marks)
    reviews = rated(marks, scale="6-1")
    assert reviews.layout.scale == "6-1"
    assert reviews.table["rating"].tolist() == marks
    assert reviews.table["stars"].round(1).tolist() == [5, 5, 4.2, 5, 1.8, 1, 1, 5]


@pytest.mark.parametrize("slip", [6, 9, 55])
def test_one_slip_does_not_change_the_scale(slip):
    reviews = rated([4, 5] * 9 + [5, slip])
    assert (reviews.layout.scale, reviews.table["stars"].isna().sum()) == ("1-5", 1)


@pytest.mark.parametrize("ratings", [[4, 5] * 9 + [6, 8], [1, 3, 5, 6, 7, 7]])
def test_ratings_a_little_past_five_are_not_taken_for_one_to_ten(ratings):
    with pytest.raises(InputError, match="--scale"):
        rated(ratings)
