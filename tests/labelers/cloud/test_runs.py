"""The commands, through Prefect and the real SDKs."""

import json
from pathlib import Path

import pandas as pd
import pytest

from tests.cloud import FOUR, QUICK, change, reviews


@pytest.fixture
def run(server, sentivote_cli):
    quick = [f"--set={name}.{key}={value}" for name in (*FOUR, "llm") for key, value in QUICK.items()]

    def command(*arguments):
        status, out, errors = sentivote_cli(*arguments, *quick, "--json")
        return status, json.loads(out) if out else errors

    write(reviews(26))
    return command


def write(texts):
    pd.DataFrame({"text": texts}).to_csv("in.csv", index=False)


ALL_FOUR = ("in.csv", "--labelers", ",".join(FOUR), "--ask-all", "--language", "en")


def bill(server):
    return sum(count.usd for count in server.counts().values())


def test_the_quote_is_the_bill_and_nothing_is_paid_for_twice(run, server):
    expected = pytest.approx(26 * (0.001 + 0.0003 + 0.003 + 0.001))
    assert run("quote", *ALL_FOUR)[1]["cost_usd"] == expected
    assert (run("label", *ALL_FOUR)[0], bill(server)) == (2, 0)

    status, summary = run("label", *ALL_FOUR, "--budget", 1, "--out", "labels.csv")
    assert (status, summary["cost_usd"], bill(server)) == (0, expected, expected)
    assert [server.counts()[name].requests for name in FOUR] == [26, 2, 26, 3]
    assert "vote_emulated-google" in pd.read_csv("labels.csv")
    assert run("quote", *ALL_FOUR)[1]["cost_usd"] == 0


def test_a_dead_key_leaves_rows_pending_and_retry_sends_those_alone(run, server):
    change(server.services["azure"], state="dead-key")
    status, summary = run("label", *ALL_FOUR, "--budget", 1)
    assert (status, summary["status"]) == (3, {"pending": 26})
    assert [(one["labeler"], one["reason"][:8]) for one in summary["failures"]] == [
        ("emulated-azure", "HTTP 401")
    ]

    change(server.services["azure"], state="up")
    status, summary = run("retry", "--budget", 1)
    assert (status, summary["cost_usd"]) == (0, pytest.approx(0.026))
    assert [server.counts()[name].requests for name in FOUR] == [26, 2, 26, 4]


def test_a_missing_key_is_found_before_any_service_is_paid(run, server, monkeypatch):
    monkeypatch.delenv("AZURE_LANGUAGE_KEY")
    status, message = run("label", *ALL_FOUR, "--budget", 1)
    assert (status, "AZURE_LANGUAGE_KEY" in message, bill(server)) == (2, True, 0)


def test_the_cap_holds_across_services_and_faults(run, server):
    for service in server.services.values():
        change(service, faults=0.5, hang=0)
    status, summary = run("label", *ALL_FOUR, "--budget", 0.1)
    assert status == 3
    assert 0.05 < bill(server) <= summary["cost_usd"] + 1e-9 <= 0.1 + 2e-9


def test_only_new_texts_or_a_new_model_are_sent_and_no_key_is_stored(run, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-to-be-written")
    sent = []
    for texts, model in ((reviews(3), "a"), (reviews(4)[::-1], "a"), (reviews(4), "b")):
        write(texts)
        assert (
            run("label", "in.csv", "--labelers", f"llm:{model}", "--set", "llm.price=1", "--budget", 1)[0]
            == 0
        )
        sent.append(server.counts()["llm"].texts - sum(sent))
    assert sent == [3, 1, 4]
    assert not any(b"sk-not" in path.read_bytes() for path in Path().rglob("*") if path.is_file())
