"""Finding the label in a model's words, and its probabilities."""

import math

import pytest

from sentivote.labelers.cloud.llm.answer import NO_SCORES, read_vote
from sentivote.sentiment import LABELS, NEGATIVE, POSITIVE
from sentivote.votes import Vote

ANSWERS = {
    "positive": [
        "Sentiment: positive",
        "**Overall sentiment:** Positive",
        '{"sentiment": "positive"}',
        '{"reason": "nothing negative, and not neutral", "label": "POSITIVE"}',
        '```json\n{"label": "positive", "reason": "one negative remark"}\n```',
        "Positive - the writer has one negative remark",
        "Positive because the negative points are small",
        "Positive: the writer loves it",
        "The review is positive, not negative.",
        "<think>Negative? Sentiment: neutral.</think>\n\npositive",
        "Negative at first sight.\n</think>positive",
        "<answer>positive</answer>",
        "It has negative and positive parts.\nFinal answer: positive",
    ],
    "negative": [" **Negative.**\n", "Negative\n\nPositive words are used in irony.", "negative (it broke)"],
    "neutral": ["Mixed", "Neutral (mixed)", "Neither positive nor negative, so neutral."],
    None: [
        "",
        "5",
        "not positive",
        "It isn't positive",
        "non-negative",
        "positive or negative",
        "Positive/negative",
        "Positive, negative",
        "positive\nnegative\nneutral",
        "Positive (0.2)\nNegative (0.8)",
        '{"positive": 0.2, "negative": 0.8}',
        '{"positive": false}',
        "Positive.\nSentiment: negative",
        "Is it positive?",
        "I cannot tell if it is positive.",
        "<think>It is positive.",
        "positively dreadful",
    ],
}


@pytest.mark.parametrize(("label", "content"), [(key, each) for key in ANSWERS for each in ANSWERS[key]])
def test_any_unambiguous_answer_is_taken_and_no_other(label, content):
    assert read_vote(content, (), cut_off=False) == (label and Vote(LABELS.index(label), NO_SCORES))


def test_an_answer_that_was_cut_off_counts_only_if_it_begins_with_its_label():
    assert read_vote("Positive. The writer says th", (), cut_off=True).label == POSITIVE
    assert read_vote("Okay, this looks positive at first, but", (), cut_off=True) is None
    assert read_vote("Positive words appear, but", (), cut_off=True) is None


def token(text, chances=None):
    listed = [{"token": rival, "logprob": math.log(p)} for rival, p in (chances or {text: 1}).items()]
    return {"token": text, "logprob": listed[0]["logprob"], "top_logprobs": listed}


def test_probabilities_come_from_the_labels_own_token_and_sum_its_spellings():
    thought = [token("negative", {"negative": 0.9, "positive": 0.1}), token("?</think>")]
    label = token(
        '"neg', {'"neg': 0.4, " Negative": 0.1, "pos": 0.15, "Mixed": 0.1, "neutral": 0.05, "n": 0.2}
    )
    tokens = [*thought, token('{"sentiment":'), label, token('ative"}')]
    vote = read_vote('{"sentiment":"negative"}', tokens, cut_off=False)
    assert (vote.label, vote.scores) == (NEGATIVE, pytest.approx((0.625, 0.1875, 0.1875)))


def test_a_label_that_is_not_listed_is_no_likelier_than_what_is_left():
    vote = read_vote("positive", [token("positive", {"positive": 0.9, "neutral": 0.08})], cut_off=False)
    assert vote.scores == pytest.approx((0.02, 0.08, 0.9))


@pytest.mark.parametrize(
    "tokens",
    [
        [token("Ne"), token("gative")],
        [token("something else")],
        [{"token": "Negative", "logprob": -0.1, "top_logprobs": []}],
        [token("Negative") | {"top_logprobs": [{"token": "positive", "logprob": 1e9}]}],
        [token("Negative") | {"top_logprobs": [{"token": "positive", "logprob": None}]}],
        [None],
    ],
)
def test_log_probabilities_that_say_nothing_leave_the_vote_without_scores(tokens):
    assert read_vote("Negative", tokens, cut_off=False) == Vote(NEGATIVE, NO_SCORES)


@pytest.mark.parametrize(
    "prose",
    [
        "There is nothing positive in this review.",
        "The review is far from positive.",
        "Anything but positive.",
        "The writer is hardly positive",
        "Despite a positive start, the writer is very unhappy.",
        "The review is without negative remarks.",
        "I must remain neutral and cannot label this review.",
    ],
)
def test_a_label_that_is_only_mentioned_is_no_vote(prose):
    assert read_vote(prose, [], cut_off=False) is None
