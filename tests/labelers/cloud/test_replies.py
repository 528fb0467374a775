"""Each vendor's literal requests and replies, served by something other than the emulators."""

from pathlib import Path

import numpy as np
import pytest

from sentivote.errors import InputError
from sentivote.sentiment import NEGATIVE, NEUTRAL, POSITIVE
from sentivote.votes import ABSTAINED, Abstention, Failure, Vote
from tests.cloud import adapter, ask, canned, change, pay


def google_reply(score, language="en", supported=True):
    sentiment = {"score": score, "magnitude": 0.8}
    return 200, {"documentSentiment": sentiment, "languageCode": language, "languageSupported": supported}


@pytest.mark.parametrize(
    ("score", "label"), [(0.8, POSITIVE), (0.25, POSITIVE), (0.1, NEUTRAL), (0, NEUTRAL), (-0.25, NEGATIVE)]
)
def test_google(monkeypatch, score, label):
    with canned(monkeypatch, google_reply(score)) as requests:
        assert ask(adapter("google"), ["Good"]) == [Vote(label, (score, 0.8))]
    assert requests[0].path.startswith("/v2/documents:analyzeSentiment")
    assert requests[0].body == {"document": {"type": 1, "content": "Good", "languageCode": "en"}}


def test_googles_thresholds_relabel_stored_votes():
    wider = adapter("google", positive=0.5, negative=-0.1)
    labels, scores = np.array([2, 1, ABSTAINED], np.int8), np.array([[0.3, 1], [-0.1, 1], [np.nan] * 2])
    assert wider.relabel(labels, scores).tolist() == [NEUTRAL, NEGATIVE, ABSTAINED]
    assert wider.fingerprint == adapter("google").fingerprint


def test_google_without_a_sentiment_is_a_failure_not_a_neutral_vote(monkeypatch):
    with canned(monkeypatch, (200, {"languageCode": "en", "languageSupported": True})) as requests:
        assert [type(answer) for answer in ask(adapter("google"), ["Good"])] == [Failure]
    assert len(requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        google_reply(0.5, "sv", supported=False),
        (400, {"error": {"message": "The language sv is not supported for document_sentiment analysis."}}),
    ],
)
def test_google_abstains_on_a_language_that_it_detects_and_does_not_know(monkeypatch, reply):
    with canned(monkeypatch, reply) as requests:
        assert [type(answer) for answer in ask(adapter("google"), ["Bra"], "und")] == [Abstention]
    assert [request.body["document"].get("languageCode") for request in requests] == [None]


def test_googles_empty_sentiment_is_no_neutral_vote(server):
    change(server.services["google"], quirk="empty-sentiment")
    answers = ask(adapter("google"), ["A lamp", "A lovely, wonderful lamp"])
    assert [type(answer) for answer in answers] == [Abstention, Vote]


def test_an_unreadable_google_credentials_file_is_found_before_sending(monkeypatch):
    Path("key.json").write_text("{}")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "key.json")
    with pytest.raises(InputError, match="cannot be read"):
        adapter("google").check_ready()


def amazon_result(index, sentiment="POSITIVE"):
    scores = {"Positive": 0.9, "Negative": 0, "Neutral": 0.1, "Mixed": 0}
    return {"Index": index, "Sentiment": sentiment, "SentimentScore": scores}


def test_amazon_is_joined_on_index_and_only_the_failed_item_is_sent_again(monkeypatch):
    errors = [
        {"Index": 1, "ErrorCode": "INTERNAL_SERVER_ERROR", "ErrorMessage": "..."},
        {"Index": 3, "ErrorCode": "INVALID_REQUEST", "ErrorMessage": "..."},
    ]
    replies = [
        {"ResultList": [amazon_result(2, "MIXED"), amazon_result(0)], "ErrorList": errors},
        {"ResultList": [amazon_result(0, "NEGATIVE")], "ErrorList": []},
    ]
    with canned(monkeypatch, lambda request: (200, replies.pop(0))) as requests:
        budget = pay(adapter("amazon"), ["Good", "x", "Both", "?"])
    assert budget.answers[0] == Vote(POSITIVE, (0, 0.1, 0.9, 0))
    assert (budget.answers[1].label, budget.answers[2].label, type(budget.answers[3])) == (
        NEGATIVE,
        NEUTRAL,
        Abstention,
    )
    assert requests[1].body == {"TextList": ["x"], "LanguageCode": "en"}
    assert budget.units == 9


def test_amazon_gets_one_language_a_request(server):
    adapter("amazon").ask(["Good", "Bien", "Ok", "Mal"], ["en", "fr", "und", "fr"])
    assert server.counts()["amazon"].requests == 2


def test_an_aws_profile_cannot_pass_another_server_off_as_amazon(monkeypatch):
    profile = (
        "region=eu-west-1\naws_access_key_id=a\naws_secret_access_key=b\nendpoint_url=http://127.0.0.1:1"
    )
    Path("config").write_text(f"[default]\n{profile}")
    monkeypatch.setenv("AWS_CONFIG_FILE", "config")
    with pytest.raises(InputError, match="not Amazon's"):
        adapter("amazon").check_ready()


@pytest.mark.parametrize("opted_in", [False, True])
def test_instance_credentials_are_looked_for_only_when_asked(monkeypatch, tmp_path, opted_in):
    looked = []
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path))
    monkeypatch.setattr("botocore.credentials.InstanceMetadataProvider.load", lambda _: looked.append("aws"))
    monkeypatch.setattr(
        "google.auth._default._get_gce_credentials", lambda *_, **__: (looked.append("google"), None)
    )
    for name in ("amazon", "google"):
        with pytest.raises(InputError):
            adapter(name, instance_credentials=opted_in).check_ready()
    assert looked == (["aws", "google"] if opted_in else [])


@pytest.mark.parametrize(
    ("extra", "vote"), [({}, Vote(POSITIVE, (0.9, 0))), ({"mixed": "1"}, Vote(NEUTRAL, (0.9, 1)))]
)
def test_watson(monkeypatch, extra, vote):
    usage = {"text_units": 1, "text_characters": 4, "features": 1}
    body = {
        "usage": usage,
        "language": "en",
        "sentiment": {"document": {"score": 0.9, "label": "positive"} | extra},
    }
    with canned(monkeypatch, (200, body)) as requests:
        assert ask(adapter("watson"), ["Good"], "und") == [vote]
    assert requests[0].path == "/v1/analyze?version=2022-08-10"
    assert requests[0].body == {"features": {"sentiment": {}}, "text": "Good", "language": "en"}
    assert requests[0].headers["X-Watson-Learning-Opt-Out"] == "true"
    assert requests[0].headers["Authorization"] == "Bearer emulator"


def test_watson_abstains_on_too_little_text(monkeypatch):
    with canned(monkeypatch, (422, {"error": "not enough text for language id", "code": 422})):
        assert [type(answer) for answer in ask(adapter("watson"), ["?"])] == [Abstention]


@pytest.mark.parametrize(("status", "requests_made"), [(400, 1), (503, 3)])
def test_watsons_token_host_can_refuse_the_key_or_fail(monkeypatch, status, requests_made):
    with canned(monkeypatch, (status, {"errorMessage": "Provided API key could not be found."})) as requests:
        monkeypatch.setenv("NATURAL_LANGUAGE_UNDERSTANDING_APIKEY", "dead")
        budget = pay(adapter("watson", attempts=3), ["Good"])
    assert [request.path for request in requests] == ["/identity/token"] * requests_made
    assert (type(budget.answers[0]), budget.units) == (Failure, 0)


def test_watsons_own_settings_cannot_turn_retries_on(monkeypatch):
    monkeypatch.setenv("NATURAL_LANGUAGE_UNDERSTANDING_ENABLE_RETRIES", "true")
    monkeypatch.setenv("IBM_CREDENTIALS_FILE", "none")
    with canned(monkeypatch, (503, {"error": "down"})) as requests:
        ask(adapter("watson", attempts=1), ["Good"])
    assert len(requests) == 1


def azure_reply(documents, errors=()):
    results = [
        {
            "id": place,
            "sentiment": sentiment,
            "confidenceScores": {"positive": 0.49, "neutral": 0.02, "negative": 0.49},
            "sentences": [],
            "warnings": [],
        }
        for place, sentiment in documents
    ]
    body = {"modelVersion": "2022-11-01", "documents": results, "errors": list(errors)}
    return 200, {"kind": "SentimentAnalysisResults", "results": body}


def test_azure_is_joined_on_id_and_mixed_is_neutral(monkeypatch):
    with canned(monkeypatch, azure_reply([("3", "negative"), ("1", "positive"), ("0", "mixed")])) as requests:
        mixed, positive, missing, negative = ask(adapter("azure"), ["Both", "Good", "Lost", "Bad"])
    assert mixed == Vote(NEUTRAL, (0.49, 0.02, 0.49))
    assert (positive.label, type(missing), negative.label) == (POSITIVE, Failure, NEGATIVE)
    assert requests[0].path == "/language/:analyze-text?api-version=2023-04-01"
    assert requests[0].body["parameters"]["loggingOptOut"] is True


def test_azure_refuses_one_document_inside_a_good_reply(monkeypatch):
    inner = {"code": "InvalidDocument", "message": "..."}
    error = {"id": "0", "error": {"code": "InvalidArgument", "message": "...", "innererror": inner}}
    with canned(monkeypatch, azure_reply([("1", "positive")], [error])) as requests:
        refused, vote = ask(adapter("azure"), ["\u200b", "Good"])
    assert (type(refused), vote.label, len(requests)) == (Abstention, POSITIVE, 1)
