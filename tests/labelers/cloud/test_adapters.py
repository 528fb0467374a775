"""What every adapter must do, with its real SDK against the emulators."""

import os
import socket
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from sentivote.errors import InputError
from sentivote.votes import BUDGET_SPENT, Failure, Vote
from tests.cloud import FIVE, FOUR, CountingBudget, adapter, ask, canned, change, emulated, pay, reviews

every_service = pytest.mark.parametrize("name", FIVE)


@every_service
def test_each_text_is_sent_once_and_paid_for_as_billed(server, name):
    labeler, texts = adapter(name), [*reviews(25), "Lovely " * 400]
    budget = pay(labeler, texts)
    assert all(len(budget.answers[at].scores) == len(labeler.voter.score_names) for at in range(26))
    counts = server.counts()[name]
    assert server.services[name].received == Counter(texts)
    assert counts.requests == {"amazon": 2, "azure": 3}.get(name, 26)
    assert (budget.units, budget.usd, budget.open) == (counts.units, pytest.approx(counts.usd), {})
    quoted = sum(map(labeler.units, texts))
    assert quoted > budget.units if name == "llm" else quoted == budget.units


@pytest.mark.parametrize(
    ("name", "usd"),
    [("google", 0.001 * 8), ("amazon", 0.0001 * 46), ("watson", 0.003 * 6), ("azure", 0.001 * 8)],
)
def test_bills_worked_out_from_the_price_lists(server, name, usd):
    # Amazon's units: 3 + 3 + 4 + 10 + 11 + 15. Characters are billed, not bytes.
    texts = ["é" * length for length in (1, 300, 301, 1000, 1001, 1500)]
    assert pay(adapter(name), texts).usd == pytest.approx(usd)
    assert server.counts()[name].usd == pytest.approx(usd)


@every_service
def test_faults_change_no_vote(server, name):
    texts = reviews(100 if name in ("amazon", "azure") else 30)
    clean = ask(adapter(name), texts)
    change(server.services[name], faults=0.5, hang=0)
    billed_before = server.counts()[name].units
    budget = pay(adapter(name, attempts=40), texts)
    assert [budget.answers[at] for at in range(len(texts))] == clean
    assert set(server.services[name].answered.values()) == {2}
    counts = server.counts()[name]
    assert counts.faults
    assert budget.units >= counts.units - billed_before


@every_service
def test_a_time_out_is_taken_as_billed(server, monkeypatch, name):
    released = threading.Event()
    with canned(monkeypatch, lambda request: (released.wait(), (200, {}))[1]):
        labeler = adapter(name, timeout=0.05, attempts=2)
        budget = pay(labeler, ["Good"])
        released.set()
    assert (budget.answers, budget.units) == ({0: Failure("timed out")}, 2 * labeler.units("Good"))


@every_service
def test_a_refused_connection_is_not_billed(server, name):
    server.shutdown()
    server.server_close()
    budget = pay(adapter(name), ["Good"])
    assert budget.units == 0
    assert budget.answers[0].reason.startswith("could not")


@every_service
@pytest.mark.parametrize("state", ["dead-key", "no-quota"])
def test_a_dead_key_or_spent_quota_is_found_by_one_request(server, name, state):
    change(server.services[name], state=state)
    labeler = adapter(name)
    budgets = [pay(labeler, reviews(60)) for _ in range(2)]
    assert server.counts()[name].requests == 1
    for budget in budgets:
        (failure,) = set(budget.answers.values())
        assert (len(budget.answers), budget.units) == (60, 0)
        assert "key" in failure.reason or "quota" in failure.reason


@every_service
def test_an_outage_does_not_crawl_through_every_text(server, name):
    change(server.services[name], state="down")
    budget = pay(adapter(name, attempts=3), reviews(500))
    assert [type(budget.answers[at]) for at in range(500)] == [Failure] * 500
    assert (server.counts()[name].requests < 40, budget.units) == (True, 0)


@every_service
def test_the_sdk_adds_no_retries_of_its_own(server, name):
    change(server.services[name], state="down")
    ask(adapter(name, attempts=3), ["Good"])
    assert server.counts()[name].requests == 3


@every_service
@pytest.mark.parametrize("status", [400, 404, 422])
def test_a_refusal_of_every_request_is_never_an_abstention(monkeypatch, name, status):
    with canned(monkeypatch, lambda request: (status, {"error": {"message": request.raw}})) as requests:
        answers = ask(adapter(name), reviews(200))
    assert {type(answer) for answer in answers} == {Failure}
    assert not any("lamp" in answer.reason for answer in answers)
    assert len(requests) < 30


@every_service
@pytest.mark.parametrize("body", [{}, "<html>Sign in to the Wi-Fi</html>"])
def test_unreadable_replies_are_failures_and_soon_stop_the_spending(monkeypatch, name, body):
    with canned(monkeypatch, (200, body)) as requests:
        answers = ask(adapter(name, concurrency=1), reviews(200))
    assert {type(answer) for answer in answers} == {Failure}
    assert len(requests) == 3


@every_service
def test_contacts_and_lone_surrogates_are_not_sent(server, name):
    (vote,) = ask(adapter(name), ["<b>Bad</b> \ud83d mail jo@example.com or ring +44 20 7946 0958"])
    assert list(server.services[name].received) == ["<b>Bad</b> ? mail [email] or ring [phone]"]
    assert not vote.cut


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("amazon", "Très déçu. " * 400, 3929),
        ("google", "é" * 500_001, 500_000),
        ("watson", "é" * 50_001, 50_000),
        ("azure", "e\u0301" * 5121, 10_240),
        ("llm", "€" * 2667, 2666),
    ],
    ids=lambda value: str(value)[:6],
)
def test_a_long_text_is_cut_in_the_services_own_unit(server, name, text, kept):
    votes = ask(adapter(name), ["Bien", text, "Mal", text[:kept]], "fr")
    assert [vote.cut for vote in votes] == [False, True, False, False]
    assert server.services[name].received[text[:kept]] == 2


@pytest.mark.parametrize("name", FOUR)
def test_every_language_that_it_claims_is_accepted(server, name):
    labeler = adapter(name)
    languages = ["und", *sorted(labeler.languages)]
    assert {type(answer) for answer in labeler.ask(reviews(len(languages)), languages)} == {Vote}


@every_service
def test_the_budget_holds_across_batches_and_faults(server, name):
    change(server.services[name], faults=0.3, hang=0)
    labeler = adapter(name)
    wanted = 30 * labeler.units("Lovely lamp number 10") * labeler.usd_per_unit
    budget = pay(labeler, reviews(200), CountingBudget(wanted))
    assert 0 < server.counts()[name].usd <= budget.usd + 1e-12 <= wanted + 2e-12
    assert len(budget.answers) == 200
    assert {answer for answer in budget.answers.values() if not isinstance(answer, Vote)} == {
        Failure(BUDGET_SPENT)
    }


def test_batches_at_once_share_one_rate_limit(server):
    change(server.services["amazon"], limit=6)
    labeler = adapter("amazon", rate="6/s")
    with ThreadPoolExecutor() as pool:
        budgets = list(pool.map(lambda _: pay(labeler, reviews(100)), range(3)))
    assert server.counts()["amazon"].over_limit == 0
    assert [len(budget.answers) for budget in budgets] == [100] * 3


def test_a_request_that_is_held_up_on_its_way_breaks_no_limit(server):
    class SlowDisk(CountingBudget):
        def reserve(self, units, usd):
            if len(self.answers) == 1:
                time.sleep(0.4)
            return super().reserve(units, usd)

    change(server.services["watson"], limit=5)
    assert len(pay(adapter("watson", rate="5/s"), reviews(9), SlowDisk()).answers) == 9
    assert server.counts()["watson"].over_limit == 0


def test_being_throttled_outlasts_the_attempts(server):
    change(server.services["watson"], limit=5)
    assert {type(answer) for answer in ask(adapter("watson", attempts=1), reviews(8))} == {Vote}
    assert server.counts()["watson"].over_limit == 3


@every_service
def test_an_emulators_votes_are_kept_apart_whatever_its_port(monkeypatch, name):
    real = adapter(name)
    with emulated(monkeypatch):
        first = adapter(name)
    with emulated(monkeypatch):
        second = adapter(name, price=9, rate="1/s", timeout=1)
    assert (real.simulated, first.simulated) == (False, True)
    assert real.fingerprint != first.fingerprint == second.fingerprint
    assert (first.voter.name, first.voter.kind) == (f"emulated-{real.voter.name}", name)


@every_service
def test_a_proxy_is_real_but_its_votes_are_kept_apart(monkeypatch, name):
    direct = adapter(name)
    with canned(monkeypatch, None):
        proxied = adapter(name)
    assert (proxied.simulated, proxied.voter) == (False, direct.voter)
    assert proxied.fingerprint != direct.fingerprint
    assert proxied.destination.startswith("127.0.0.1:")


def test_the_emulator_gives_no_vote_that_could_pass_for_real(server, monkeypatch):
    monkeypatch.setenv("GOOGLE_LANGUAGE_ENDPOINT", server.url)
    assert "404" in ask(adapter("google"), ["Good"])[0].reason


@every_service
def test_a_server_on_this_machine_is_not_reached_through_a_proxy(monkeypatch, name):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    with canned(monkeypatch, (502, {})) as proxied:
        monkeypatch.setenv("HTTP_PROXY", os.environ["AZURE_LANGUAGE_ENDPOINT"])
        with emulated(monkeypatch):
            assert (type(ask(adapter(name), ["Good"])[0]), proxied) == (Vote, [])


@every_service
def test_a_reply_that_drips_is_timed_out(server, name):
    change(server.services[name], drip=0.1)
    assert ask(adapter(name, timeout=0.3, attempts=1), ["Good"]) == [Failure("timed out")]


@pytest.mark.parametrize(
    ("name", "language", "code"),
    [
        ("amazon", "zh-Hant", "zh-TW"),
        ("google", "zh-Hant", "zh-Hant"),
        ("azure", "zh-Hant", "zh-hant"),
        ("watson", "zh-Hant", "zh"),
        ("azure", "nb", "no"),
        ("watson", "nn", "no"),
        ("azure", "tl", "fil"),
    ],
)
def test_a_language_goes_by_the_vendors_code(server, monkeypatch, name, language, code):
    assert (adapter(name).knows(language), adapter(name).language_sent(language)) == (True, code)
    assert type(ask(adapter(name), ["Good"], language)[0]) is Vote
    with canned(monkeypatch, (200, {})) as requests:
        ask(adapter(name), ["Good"], language)
    assert f'"{code}"' in requests[0].raw


def test_real_fingerprints_never_change():
    assert [adapter(name).fingerprint for name in FIVE] == [
        "google|v2",
        "amazon|2017-11-27",
        "watson|2022-08-10",
        "azure|2023-04-01",
        "llm:model|api.openai.com/v1|temperature=0",
    ]


@pytest.mark.parametrize(
    ("endpoint", "host"),
    [
        ("https://shop.cognitiveservices.azure.com/", ""),
        ("https://westeurope.api.cognitive.microsoft.com", ""),
        (
            "https://jo:secret@shop.cognitiveservices.azure.com.example",
            "|shop.cognitiveservices.azure.com.example",
        ),
    ],
)
def test_only_the_vendors_own_hosts_share_a_fingerprint(monkeypatch, endpoint, host):
    monkeypatch.setenv("AZURE_LANGUAGE_ENDPOINT", endpoint)
    assert adapter("azure").fingerprint == f"azure|2023-04-01{host}"


@every_service
def test_a_missing_key_is_named_without_any_connection(monkeypatch, tmp_path, name):
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path))
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: pytest.fail("it connected"))
    with pytest.raises(InputError, match=f"'{name}' needs .*KEY"):
        adapter(name).check_ready()


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("google", "google.cloud.language_v2"),
        ("amazon", "boto3"),
        ("watson", "ibm_watson"),
        ("azure", "azure.ai.textanalytics"),
        ("llm", "openai"),
    ],
)
def test_without_its_sdk_it_quotes_and_names_the_install_command(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert adapter(name).units("Good") > 0
    with pytest.raises(InputError, match=rf'pip install "\.\[{name}\]"'):
        adapter(name).check_ready()


@pytest.mark.parametrize("options", [{"rate": "600"}, {"rate": "0/s"}, {"concurrency": 0}, {"price": -1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        adapter("google", **options)


def test_a_bad_endpoint_or_key_is_refused(server, monkeypatch):
    monkeypatch.setenv("AZURE_LANGUAGE_KEY", "“abc”")
    with pytest.raises(InputError, match="AZURE_LANGUAGE_KEY"):
        adapter("azure").check_ready()
    monkeypatch.setenv("AZURE_LANGUAGE_ENDPOINT", "shop.cognitiveservices.azure.com")
    with pytest.raises(InputError, match="AZURE_LANGUAGE_ENDPOINT"):
        adapter("azure")
