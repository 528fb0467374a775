import json
from dataclasses import asdict

import pandas as pd
import pytest

from sentivote.cli.summaries import describe_layout
from sentivote.errors import InputError
from sentivote.reviews import Layout, read_reviews
from sentivote.settings import Settings
from tests.reviews.helpers import read, rows


def test_ids_keep_zeros_and_words_for_nothing_are_texts():
    reviews = read("id,text,stars\n007,None,3\n008,N/A,1\n009,,5\n")
    assert rows(reviews) == [("007", "None", 3), ("008", "N/A", 1), ("009", "", 5)]


def test_the_shops_reply_is_never_the_text():
    reviews = read(
        "reviewId,userName,content,score,thumbsUpCount,replyContent\n"
        "a,Ann Lee,Bad,1,3,We are very sorry to hear that and will look into it\n"
        "b,Bo Chen,Good,5,1,Thank you so much for your kind words about our app\n"
    )
    assert reviews.layout == Layout(("content",), "score", "reviewId", "1-5")
    assert list(reviews.others) == ["userName", "thumbsUpCount", "replyContent"]


def test_amazon_json_lines_with_missing_keys():
    records = [
        {"reviewerID": "A", "overall": 5.0, "summary": "Five Stars"},
        {"reviewerID": "A", "overall": 1.0, "reviewText": "Bad", "summary": "One Star"},
        {"reviewerID": "B", "reviewText": "Fine", "style": {"Size:": "L"}},
    ]
    reviews = read("\n".join(map(json.dumps, records)), "reviews.json")
    assert rows(reviews) == [("1", "", 5), ("2", "Bad", 1), ("3", "Fine", 0)]


@pytest.mark.parametrize(("title", "body"), [("Review", "Summary"), ("Summary", "Review")])
def test_a_stock_title_is_told_from_the_body(title, body):
    frame = pd.DataFrame(
        {
            "ProductName": [
                f"Candes {size} L Room Air Cooler (White, Black, High Speed)" for size in range(4)
            ],
            "Rate": [5, 5, 1, 5],
            title: ["Super!", "Super!", "Useless product", "Super!"],
            body: ["Great air flow", "good", "It is only a fan", "Nice cooling"],
        }
    )
    assert read_reviews(frame, Settings()).layout == Layout((body,), "Rate", None, "1-5")


def test_unknown_names_go_by_content():
    reviews = read("nr;ilość;ocena;treść\n1;2;4/5;Bardzo dobry produkt\n2;1;1/5;Nie polecam\n")
    assert reviews.layout == Layout(("treść",), "ocena", None, "1-5")


@pytest.mark.parametrize("header", ["pros,cons", "review,comment", "text,text"])
def test_two_possible_texts_are_shown_with_the_option(header):
    with pytest.raises(InputError, match=r"could be the text: .*'Light and quick'.*--text"):
        read(f"{header}\nLight and quick,Far too loud\nLooks very good,Costs a lot\n")


def test_two_possible_ratings():
    with pytest.raises(InputError, match=r"'food_rating'.*'service_rating'.*--rating"):
        read("text,food_rating,service_rating\nFine,4,2\n")


def test_a_table_without_text():
    frame = pd.DataFrame({"id": [1, 2], "stars": [5, 1]})
    with pytest.raises(InputError, match=r"No column looks like review text.*--text"):
        read_reviews(frame, Settings())
    assert rows(read_reviews(frame, Settings(), text_optional=True)) == [("1", "", 5), ("2", "", 1)]


def test_options_override_and_join_title_and_body():
    content = "id,Title,body,rating,n\nx,Bad,Broke,1,a\ny,,Fine,4,b\n"
    reviews = read(content, text=["title", "body"], rating="none", id="n")
    assert rows(reviews) == [("a", "Bad\nBroke", 0), ("b", "Fine", 0)]
    assert list(reviews.others) == ["id_original", "rating_original"]
    with pytest.raises(InputError, match=r"no column 'stars' for --rating.*'Title'"):
        read(content, rating="stars")


def test_an_id_that_many_texts_share_is_not_the_reviews():
    assert read("id,text\np1,Good\np1,Bad\np1,Fine\n").layout.id is None


def test_a_layout_can_be_passed_back_as_settings(sample_reviews):
    found = read_reviews(sample_reviews, Settings())
    assert read_reviews(sample_reviews, Settings(**asdict(found.layout))).table.equals(found.table)
    assert describe_layout(asdict(found.layout)) == (
        "Text from 'text', rating from 'rating' on a 1-5 scale, id from 'id'."
    )


def test_a_dataframe_is_left_alone_and_its_other_columns_keep_their_types():
    frame = pd.DataFrame({"text": ["Good", None], "price": [1.5, 2.0], "label": ["a", "b"]}, index=[7, 7])
    before = frame.copy()
    reviews = read_reviews(frame, Settings())
    assert rows(reviews) == [("1", "Good", 0), ("2", "", 0)]
    assert reviews.others.to_dict("list") == {"price": [1.5, 2.0], reviews.original("label"): ["a", "b"]}
    assert frame.equals(before)


@pytest.mark.parametrize(
    ("content", "layout"),
    [
        ("Great lamp,positive\nBad lamp,negative\n", Layout(("column_1",), None, None)),
        ("5,Great lamp\n1,Bad lamp\n", Layout(("column_2",), "column_1", None, "1-5")),
    ],
)
def test_a_file_with_no_header_loses_no_review(content, layout):
    reviews = read(content)
    assert (reviews.layout, reviews.table["text"].tolist()) == (layout, ["Great lamp", "Bad lamp"])


@pytest.mark.parametrize("content", ["overall,summary\n5,Five Stars\n1,One Star\n", "id\n1\n2\n"])
def test_titles_that_spell_the_stars_and_ids_are_never_the_text(content):
    with pytest.raises(InputError, match="No column looks like review text"):
        read(content)
