import json
from dataclasses import asdict

import pandas as pd
import pytest

from sentivote.cli.summaries import describe_layout
from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.reviews import Layout, read_reviews
from sentivote.reviews.names import original
from sentivote.settings import Settings
from tests.reviews.helpers import read, rows
from tests.reviews.shops import SHOPS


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


@pytest.mark.parametrize("header", ["plus,minus", "review,comment", "text,text"])
def test_two_possible_texts_are_shown_with_the_option(header):
    with pytest.raises(InputError, match=r"(?s)could be the text.*--text.*'Light and quick'"):
        read(f"{header}\nLight and quick,Far too loud\nLooks very good,Costs a lot\n")


def test_two_possible_ratings():
    with pytest.raises(InputError, match=r"(?s)--rating.*'food_rating'.*'service_rating'"):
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
    with pytest.raises(InputError, match=r"(?s)no column 'stars' for --rating.*'Title'"):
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
    assert reviews.others.to_dict("list") == {"price": [1.5, 2.0], original("label"): ["a", "b"]}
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


def found(**columns):
    return read_reviews(pd.DataFrame(columns), Settings())


@pytest.mark.parametrize("language", SHOPS)
def test_under_unknown_names_the_review_and_the_rating_are_taken_and_the_reply_is_named(language):
    stars, texts, replies = zip(*SHOPS[language], strict=True)
    reviews = found(aa=[1, 2, 1, 1, 1], bb=stars, cc=texts, dd=replies)
    assert reviews.layout == Layout(("cc",), "bb", None, "1-5")
    assert "not read: 'dd'" in reviews.notes[0]
    assert reviews.table["part_keys"].tolist() == text_keys(replies)


def test_a_reply_under_a_usual_name_for_the_text_is_not_read_in_silence():
    _, texts, replies = zip(*SHOPS["pl"], strict=True)
    with pytest.raises(InputError, match="--text"):
        found(opinia=texts, comment=replies)


def test_praise_and_complaints_are_read_together():
    reviews = found(Liked=["Big room", "", "Quiet street"], Disliked=["None", "Cold shower", "Thin walls"])
    assert reviews.table["text"].tolist() == ["Big room", "Cold shower", "Quiet street\nThin walls"]
    assert reviews.table["written"].tolist() == ["Big room\nNone", "", ""]
    assert reviews.table["part_keys"][2].split() == text_keys(["Quiet street", "Thin walls"])


BODIES = ["Benutze ihn jeden Tag im Büro", "Kam nach zwei Tagen an", "Ein Geschenk für meine Mutter", "Naja"]


@pytest.mark.parametrize(
    "columns",
    [
        {"Vorteile": ["Sehr leise", "Sieht gut aus", "Recht leicht", "Nicht teuer"]}
        | {"Nachteile": ["Kabel zu kurz", "Wird heiß", "Deckel klemmt", "Riecht stark"]},
        {"Kritik": ["", "Deckel klemmt", "", "Riecht stark"], "Sterne": [5, 1, 5, 2]},
        {"Kritik": ["", "Rost", "", "Gestank"], "Sterne": [5, 1, 5, 2]},
        {"Kritik": ["Nichts", "Deckel klemmt", "Nichts", "Nichts"], "Sterne": [5, 1, 5, 4]},
        {"Kritik": ["", "", "", "Riecht stark"], "Kommentar": [*BODIES[:3], ""]},
    ],
    ids=["side-by-side", "on-low-ratings", "single-words", "among-nothings", "in-place-of-the-text"],
)
def test_an_opinion_in_other_columns_is_not_left_unread(columns):
    with pytest.raises(InputError, match="repeat it to join"):
        found(**{"Kommentar": BODIES} | columns)


def test_a_title_is_named_and_names_and_products_are_not():
    reviews = found(
        Kunde=["Anna Meier", "Jan Vogt", "Eva Lang", "Udo Kern"],
        Artikel=["Kocher aus Stahl", "Kocher aus Stahl", "Kocher aus Glas", "Kocher aus Stahl"],
        Titel=["Guter Kauf", "Ging schnell", "Kam gut an", "Eher mau"],
        Kommentar=BODIES,
    )
    assert reviews.layout.text == ("Kommentar",)
    assert "not read: 'Titel'." in reviews.notes[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Empfehlung", ["ja", "nein", "ja", "nein"]),
        ("is_recommended", [1, 0, 1, 0]),
        ("voted_up", [True, False, True, False]),
        ("x", ["👍", "👎", "👍", "👎"]),
        ("x", ["5 звёзд", "1 звезда", "5 звёзд", "1 звезда"]),
        ("x", [10, 1, 10, 1]),
    ],
)
def test_ratings_of_other_kinds(name, cells):
    assert found(text=BODIES, **{name: cells}).table["stars"].tolist() == [5, 1, 5, 1]


@pytest.mark.parametrize(
    "columns",
    [{"geprüft": ["ja", "nein", "ja", "ja"]}, {"x": [1, 3, 1, 2]}, {"x": [5, 1, 4, 5], "y": [4, 2, 5, 5]}],
)
def test_a_column_that_may_be_a_rating_is_named_and_not_taken(columns):
    reviews = found(text=BODIES, **columns)
    assert reviews.layout.rating is None
    assert all(f"'{name}'" in reviews.notes[0] for name in columns)


def test_evenly_spread_numbers_are_ratings_only_if_they_go_with_the_wording(sample_reviews):
    table = pd.read_csv(sample_reviews).groupby("rating").head(30).sample(frac=1, random_state=0)
    codes = [1 + row % 5 for row in range(len(table))]
    assert found(text=table["text"], aa=codes, bb=table["rating"]).layout.rating == "bb"


def test_cleaned_copies_of_the_text_are_no_rivals():
    lower = [text.lower() for text in BODIES]
    assert found(text=BODIES, cleaned=lower, lemmas=lower).layout.text == ("text",)


@pytest.mark.parametrize("cells", [[6, 9, 10, 10, 8], [5, 4, 5, 5], [5, 5, 4, 5, 1, 5, 2]])
def test_lopsided_numbers_with_no_tie_to_the_wording_are_only_named(sample_reviews, cells):
    texts = pd.read_csv(sample_reviews)["text"]
    reviews = found(text=texts, talla=pd.Series(cells).sample(len(texts), replace=True, random_state=0).array)
    assert reviews.layout.rating is None
    assert "'talla'" in reviews.notes[0]
