import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivote.errors import InputError
from sentivote.reviews import detect_languages

FOREIGN = {
    "Die Tasse ist wunderschön.": "de",
    "Très déçu. " * 400: "fr",
    "Muy buen producto": "es",
    "好": "zh",
    "太差了": "zh",
    "iPhone 很好用": "zh",
    "這個產品質量很差": "zh-Hant",
    "很好用": "zh",
    "Barang sampai dalam keadaan rosak dan penjual tidak membalas mesej saya.": "ms",
    "Proizvod je stigao oštećen i prodavač ne odgovara na poruke.": "hr",
    "ممتاز": "ar",
    "Отлично": "ru",
    "すぐ壊れた": "ja",
    "좋아요": "ko",
    "מוצר מצוין": "he",
}
ENGLISH = [
    *("Super", "Ok", "Fast", "Nice aroma", "Im not satisfied", "gud prodct", "Cheef meterial", "Best deel"),
    *("Nice café 👍", "ok ¯\\_(ツ)_/¯", "𝓖𝓸𝓸𝓭 𝓯𝓪𝓷", "Great 麻婆豆腐, we will be back", "👍", "5/5", ""),
]


def test_short_foreign_reviews_are_told():
    assert detect_languages(FOREIGN) == list(FOREIGN.values())


@pytest.mark.parametrize("text", ENGLISH)
def test_short_or_misspelt_english_is_never_foreign(text):
    assert detect_languages([text])[0] in ("en", "und")


def test_the_sample_is_mostly_english(sample_reviews):
    languages = pd.Series(detect_languages(pd.read_csv(sample_reviews)["text"]))
    assert (languages == "en").mean() > 0.85


@given(st.lists(st.text(st.characters(), max_size=30), max_size=5))
def test_any_text_gets_a_code_whatever_its_neighbours(texts):
    languages = detect_languages(texts)
    assert languages == [detect_languages([text])[0] for text in texts]
    assert all(len(code) == 2 or code in ("und", "zh-Hant") for code in languages)


@pytest.mark.parametrize("language", ["de", "DE", "de-AT", "de_CH", "German"])
def test_a_given_language_stands_for_all(language):
    assert detect_languages(["Good", "好"], language) == ["de", "de"]


@pytest.mark.parametrize("language", ["", "qq", "Deutschland"])
def test_an_unknown_language_is_refused(language):
    with pytest.raises(InputError, match="two-letter"):
        detect_languages([], language)


def test_traditional_chinese_can_be_given():
    assert detect_languages(["好"], "zh-TW") == detect_languages(["好"], "zh-Hant") == ["zh-Hant"]
