"""Retries, bad texts and stopping."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from sentivote.labelers.cloud.circuit_breaker import CircuitBreaker
from sentivote.labelers.cloud.errors import FatalError, http_error
from sentivote.votes import Abstention, Failure, Vote
from tests.cloud import CountingBudget, adapter, ask, canned, pay, reviews


def comprehend(request):
    scores = {"Positive": 1, "Negative": 0, "Neutral": 0, "Mixed": 0}
    places = range(len(request.body["TextList"]))
    results = [{"Index": at, "Sentiment": "POSITIVE", "SentimentScore": scores} for at in places]
    return 200, {"ResultList": results, "ErrorList": []}


@pytest.fixture
def waits(monkeypatch):
    """The back-off waits asked for; none is really waited."""
    asked, sleep = [], CircuitBreaker.sleep
    monkeypatch.setattr(
        CircuitBreaker,
        "sleep",
        lambda breaker, seconds: (seconds and asked.append(seconds), sleep(breaker, 0)),
    )
    return asked


def test_429_twice_is_retried_after_the_time_that_it_names(monkeypatch, waits):
    refusals = [(429, {}, {"Retry-After": "7"})] * 2
    with canned(monkeypatch, lambda request: refusals.pop() if refusals else comprehend(request)):
        budget = pay(adapter("amazon"), ["Good"])
    assert (type(budget.answers[0]), budget.units, waits) == (Vote, 3, [7, 7])


def test_back_off_doubles_with_jitter(monkeypatch, waits):
    with canned(monkeypatch, (503, {})):
        ask(adapter("amazon", backoff=1, attempts=5), ["Good"])
    assert [2**step < wait < 2 ** (step + 1) for step, wait in enumerate(waits)] == [True] * 4


def test_every_form_of_retry_after():
    assert http_error(429, {"retry-after-ms": "1500", "retry-after": "2"}).wait == 1.5
    assert 100 < http_error(503, {"retry-after": formatdate(time.time() + 200, usegmt=True)}).wait <= 200
    assert http_error(429, {"retry-after": "soon"}).wait == 0
    assert isinstance(http_error(429, {"retry-after": "86400"}), FatalError)


@pytest.mark.parametrize(
    ("status", "code", "outcome"),
    [
        (400, "TextSizeLimitExceededException", Abstention),
        (400, "InvalidRequestException", Abstention),
        (500, "InternalServerException", Failure),
    ],
)
def test_one_bad_text_never_costs_its_batch(monkeypatch, status, code, outcome):
    def reply(request):
        return (status, {"__type": code}) if "poison" in request.body["TextList"] else comprehend(request)

    with canned(monkeypatch, reply):
        answers = ask(adapter("amazon", attempts=2), [*reviews(7), "poison", *reviews(18)])
    assert [type(answer) for answer in answers] == [Vote] * 7 + [outcome] + [Vote] * 18


def test_a_key_that_dies_midway_with_a_vague_400_leaves_failures(monkeypatch):
    def reply(request):
        return comprehend(request) if len(requests) == 1 else (400, {"__type": "InvalidRequestException"})

    with canned(monkeypatch, reply) as requests:
        answers = ask(adapter("amazon", concurrency=1), reviews(26))
    assert [type(answer) for answer in answers] == [Vote] * 25 + [Failure]


def test_scattered_failures_do_not_stop_the_service(monkeypatch):
    def reply(request):
        return (500, {}) if "Awful" in request.raw else (200, {"documentSentiment": {"score": 1}})

    with canned(monkeypatch, reply):
        answers = ask(adapter("google", attempts=2, concurrency=1), reviews(30))
    assert [type(answer) for answer in answers] == [Vote, Failure, Vote] * 10


@pytest.mark.parametrize(
    ("reply", "options", "answered"),
    [((503, {}), {"backoff": 60}, 0), (comprehend, {"rate": "1/min"}, 25)],
    ids=["backing off", "waiting for the rate limit"],
)
def test_stop_ends_any_wait_and_settles_what_is_in_flight(monkeypatch, reply, options, answered):
    def stop_then_reply(request):
        threading.Timer(0.1, labeler.stop).start()
        return reply(request) if callable(reply) else reply

    with canned(monkeypatch, stop_then_reply), ThreadPoolExecutor() as pool:
        labeler = adapter("amazon", **options)
        budget = pool.submit(pay, labeler, reviews(100)).result(timeout=45)
    assert (len(budget.answers), budget.open) == (answered, {})


def test_stop_does_not_wait_for_a_request_that_hangs(monkeypatch):
    released = threading.Event()

    def hang(request):
        labeler.stop()
        released.wait()
        return comprehend(request)

    with canned(monkeypatch, hang):
        labeler = adapter("amazon", timeout=600)
        budget = pay(labeler, ["Good"])
        assert (budget.answers, len(budget.open)) == ({}, 1)
        released.set()


def test_a_budget_that_raises_stops_the_service(server):
    class FullDisk(CountingBudget):
        def settle(self, *arguments):
            raise OSError("No space left on device")

    labeler = adapter("google", concurrency=1)
    with pytest.raises(OSError, match="No space"):
        pay(labeler, reviews(50), FullDisk())
    assert pay(labeler, reviews(50)).answers == {}
    assert server.counts()["google"].requests == 1
