import ftfy
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.reviews import read_table
from sentivote.reviews.decoding import mended
from tests.reviews.helpers import read, saved
from tests.reviews.shops import SHOPS

CLEAN = "text\nFine\n"
CODE_PAGES = {"fr": "cp1252", "tr": "cp1254", "ru": "cp1251", "ja": "cp932", "zh": "gbk", "pl": "cp1250"}


def texts_in(language):
    return [review for _, review, _ in SHOPS[language]]


def export(texts):
    return "text;rating\n" + "".join(f"{text};5\n" for text in texts)


def former_keys(reviews, row):
    return set(reviews.table["former_keys"][row].split())


@pytest.mark.parametrize("language", CODE_PAGES)
def test_excels_code_pages_give_the_clean_files_texts_and_keys(language):
    content = export(texts_in(language))
    legacy, clean = read(content.encode(CODE_PAGES[language])).table, read(content).table
    assert legacy["text"].tolist() == texts_in(language)
    assert legacy["key"].equals(clean["key"])
    assert (clean["former_keys"] == "").all()


@pytest.mark.parametrize("damage", [b"\xe9", b"\xff", b"\xf0\x9f"])
@pytest.mark.parametrize("language", ["fr", "ja", "zh", "pl"])
def test_one_bad_byte_leaves_the_other_rows_intact(language, damage):
    texts = [*texts_in(language), "It isn’t good 😡"]
    content = export(texts).encode() + b"Cut sh" + damage + b";1\n"
    assert read(content).table["text"].tolist()[:-1] == texts


def test_a_bad_byte_far_into_a_file_costs_one_character_and_no_key():
    good = [f"Très déçu 😡 {'x' * number}" for number in range(1, 201)]
    reviews = read(export(good).encode() + b"Caf\xe9 d\xc3\xa9j\xc3\xa0 froid;1\n")
    assert reviews.table["text"].tolist() == [*good, "Caf\ufffd déjà froid"]
    assert "could not be read (see --encoding): 1" in reviews.notes[0]
    assert text_keys([good[1].encode().decode("cp1252")])[0] in former_keys(reviews, 1)
    assert text_keys(["Café dÃ©jÃ  froid"])[0] in former_keys(reviews, 200)


def test_a_text_that_was_misread_has_its_former_key():
    text = "Kumaşı yumuşak, bayıldım."
    reviews = read(export([text, *texts_in("tr")]).encode("cp1254"))
    assert text_keys([text.encode("cp1254").decode("cp1252")])[0] in former_keys(reviews, 0)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_text_that_was_garbled_before_export_is_mended_and_nothing_else_is_changed(name):
    garbled, untouched = "It isnâ€™t good", "ﬁne “ｃａｆé” &amp; <b>"
    frame = pd.DataFrame({"text": [garbled, untouched], "QualitÃ©": ["trÃ¨s", ""]})
    content = frame.to_parquet() if "parquet" in name else frame.to_csv(index=False)
    reviews = read(content, name)
    assert reviews.table["text"].tolist() == ["It isn’t good", untouched]
    assert reviews.others["Qualité"][0] == "très"
    assert (former_keys(reviews, 0), former_keys(reviews, 1)) == (set(text_keys([garbled])), set())
    assert read_table(saved(content, name))["text"][0] == "It isn’t good"


WORDS = ["é", "à", "’", "👍", "⚽", "好", "да", "ż", " ", " ", "a", "?", "quele", "some plain words here"]


@settings(max_examples=150)
@given(
    text=st.lists(st.sampled_from(WORDS), max_size=12).map("".join),
    misread_as=st.sampled_from(["utf-8", "latin-1", "sloppy-cp1252", "sloppy-cp1251"]),
)
def test_mending_a_column_gives_what_ftfy_gives_for_each_cell(text, misread_as):
    cell = text.encode().decode(misread_as).replace("\xa0", " ")
    assert mended(pd.DataFrame({"text": [cell]}))["text"][0] == ftfy.fix_encoding(cell)


@pytest.mark.parametrize("text", ["★★★☆☆", "❤️ 😍😍😍🔥🔥", "好", "Ñ", "€€€", "ممتاز"])
@pytest.mark.parametrize("header", ["", "text\n"])
def test_utf_8_is_never_taken_for_another_encoding(header, text):
    assert set(read(header + f"{text}\n" * 20, text="text" if header else "column_1").table["text"]) == {text}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_first_accent_far_into_the_file(encoding):
    content = "text\n" + "Plain words only\n" * 80_000 + "Très déçu\n"
    assert read(content.encode(encoding)).table["text"].iloc[-1] == "Très déçu"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_for_the_encoding_cuts_no_character(encoding):
    assert set(read(("text\n" + "很好吃😀 ok\n" * 80_000).encode(encoding)).table["text"]) == {"很好吃😀 ok"}


def test_named_encoding():
    assert read("text\n质量太差\n".encode("gbk"), encoding="gbk").table["text"][0] == "质量太差"
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(CLEAN, encoding="klingon")


@pytest.mark.parametrize("text", ["It isn’t good 😡", "המוצר הגיע שבור", "Źle się nosi, nie polecam"])
@pytest.mark.parametrize("bad_row", [0, 30])
def test_one_bad_byte_anywhere_leaves_the_other_rows_of_a_small_file_intact(tmp_path, text, bad_row):
    lines = [f"{text} {row}".encode() for row in range(60)]
    lines[bad_row] = b"caf\xe9"
    (tmp_path / "few.csv").write_bytes(b"text;rating\n" + b"".join(line + b";5\n" for line in lines))
    texts = read_table(tmp_path / "few.csv")["text"].drop(index=bad_row)
    assert texts.tolist() == [f"{text} {row}" for row in range(60) if row != bad_row]
