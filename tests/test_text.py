import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentivote.text import clean, start_and_end


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("Fine<br />Thanks &amp; bye", "Fine Thanks & bye"),
        ("Fine&lt;br&gt;Thanks", "Fine Thanks"),
        ('<a href="x">Good</a>', "Good"),
        ("The zip isn’t “good”.", 'The zip isn\'t "good".'),
        ("not\n\u00a0comfortable", "not comfortable"),
        ("half \ud83d an emoji", "half ? an emoji"),
    ],
)
def test_traces_of_the_page_go(raw, cleaned):
    assert clean(raw) == cleaned


@pytest.mark.parametrize("text", ["I <3 it, 5 > 4", "<very bad>", "<a waste of money>", "B&Q 👍", "味道很好"])
def test_what_the_reviewer_wrote_stays(text):
    assert clean(text) == text


@pytest.mark.parametrize("text", ["cheap&nothing broke", "good&notable", "light&regular"])
def test_an_ampersand_between_words_is_no_entity(text):
    assert clean(text) == text


@given(st.text(min_size=1), st.integers(3, 40))
def test_a_shortened_text_fits_and_keeps_both_ends(text, limit):
    short = start_and_end(text, limit)
    assert len(short) <= limit
    assert (short[0], short[-1]) == (text[0], text[-1])
