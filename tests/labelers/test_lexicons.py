import sys

import afinn
import numpy as np
import pytest
import textblob
from hypothesis import given, settings
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentivote import InputError
from sentivote.labelers import make_labeler
from sentivote.labelers.afinn import squashed
from sentivote.labelers.vader_paper import paper_cleaning
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE
from sentivote.votes import ABSTAINED, NOT_ASKED, Abstention

every_lexicon = pytest.mark.parametrize("name", ["vader", "vader-paper", "textblob", "afinn"])
VADER, AFINN = SentimentIntensityAnalyzer(), afinn.Afinn()
_WORDS = (
    "good GOOD bad Bad. great! awful, love no not never so this very VERY hardly kind of sort least at the "
    "lamp LAMP or nor without doubt to die for bomb yeah right really a :) :( ?? well-being fed up working"
)
sentences = st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=12).map(" ".join)


def answer(name, text):
    return make_labeler(name).ask([text], ["en"])[0]


def polarity(name, text):
    given_answer = answer(name, text)
    return 0 if isinstance(given_answer, Abstention) else given_answer.scores[0]


@settings(max_examples=400)
@given(sentences)
def test_scores_are_those_of_the_libraries(text):
    assert polarity("vader", text) == pytest.approx(VADER.polarity_scores(text)["compound"], abs=1e-4)
    assert polarity("textblob", text) == pytest.approx(textblob.TextBlob(text).polarity)
    assert polarity("afinn", text) == squashed(AFINN.score(text))


@every_lexicon
def test_a_masked_swear_word_and_an_unticked_box_are_no_praise(name):
    for text in ["What a piece of ♥♥♥♥", "♥♥♥♥ing crashes", "Sound\n☐ Great\n☐ Good\n☑ Bad"]:
        assert polarity(name, text) <= 0, text
    for text in ["♥", "Love it ♥♥♥♥", "❤️❤️❤️❤️", "Sound\n☑ Great\n☐ Bad\n☐ Awful"]:
        assert polarity(name, text) > 0, text


@pytest.mark.parametrize("name", ["vader", "textblob"])
@pytest.mark.parametrize("text", ["The zip isn’t good.", "not comfortable"])
def test_negation_is_seen(name, text):
    assert answer(name, text).label == NEGATIVE


@every_lexicon
def test_no_known_word_is_no_vote(name):
    assert isinstance(answer(name, "The parcel came on Tuesday."), Abstention)


def test_only_lexicons_that_know_a_word_of_a_complaint_vote_on_it():
    complaint = "Stopped charging after two days."
    assert isinstance(answer("textblob", complaint), Abstention)
    assert answer("vader", complaint).label == answer("afinn", complaint).label == NEGATIVE


@every_lexicon
def test_emoji_count_for_what_they_mean(name):
    for text in ["👍", "👍🏽", "❤️", "🔥", "😍lamp"]:
        assert answer(name, text).label == POSITIVE, text
    for text in ["👎", "💔", "😡", "Does not 👎", "🦄awful"]:
        assert answer(name, text).label == NEGATIVE, text


@every_lexicon
def test_words_joined_by_a_full_stop_are_both_read(name):
    assert answer(name, "good.Bad") == answer(name, "good. Bad") != answer(name, "good")


@every_lexicon
def test_they_are_asked_about_english_and_what_is_too_short_to_tell(name):
    assert [make_labeler(name).knows(language) for language in ("en", "und", "de")] == [True, True, False]


def test_thresholds_relabel_stored_votes_and_cost_no_new_ones():
    paper, moved = make_labeler("vader"), make_labeler("vader", {"vader": {"positive": 0.05}})
    stored = np.array([0, 0, 0, 0, ABSTAINED, NOT_ASKED], np.int8)
    scores = np.array([[0.35], [0.3499], [-0.0499], [-0.05], [np.nan], [np.nan]])
    assert list(paper.relabel(stored, scores)) == [POSITIVE, NEUTRAL, NEUTRAL, NEGATIVE, ABSTAINED, NOT_ASKED]
    assert moved.relabel(stored, scores)[1] == POSITIVE
    assert paper.fingerprint == moved.fingerprint


def test_thresholds_out_of_order_are_refused():
    with pytest.raises(InputError, match="below the positive"):
        make_labeler("vader", {"vader": {"positive": -0.5}})


def test_the_papers_cleaning_drops_stop_words_and_negations():
    assert (
        paper_cleaning("The Chairs are NOT comfortable. Shoes cracked.") == "chair comfortable . shoe crack ."
    )
    assert answer("vader-paper", "not comfortable") == answer("vader-paper", "comfortable")


def test_the_papers_vader_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    with pytest.raises(InputError, match=r"\[paper\]"):
        make_labeler("vader-paper")
