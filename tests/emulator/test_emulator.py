"""The emulators refuse what the services refuse."""

import json
import signal
import subprocess
import sys
from urllib.request import urlopen

import pytest
from azure.core.exceptions import HttpResponseError
from botocore.exceptions import ClientError
from google.api_core.exceptions import TooManyRequests

from sentivote.emulator import Conditions
from tests.cloud import adapter, ask


@pytest.mark.parametrize(
    ("texts", "language", "code"),
    [
        (["a"] * 26, "en", "BatchSizeLimitExceeded"),
        (["a", "é" * 2501], "en", "TextSizeLimitExceeded"),
        (["a"], "sv", "UnsupportedLanguage"),
    ],
)
def test_amazons_limits(server, texts, language, code):
    with pytest.raises(ClientError, match=code):
        adapter("amazon").connect().batch_detect_sentiment(TextList=texts, LanguageCode=language)
    assert server.counts()["amazon"].usd == 0


def test_azures_limits(server):
    client = adapter("azure").connect()
    with pytest.raises(HttpResponseError, match="InvalidDocumentBatch"):
        client.analyze_sentiment(["a"] * 11)
    results = client.analyze_sentiment(["a" * 5121, "e\u0301" * 5120, ""])
    assert [result.is_error and result.error.code for result in results] == [
        "InvalidDocument",
        False,
        "InvalidDocument",
    ]


def test_watson_cuts_silently(server):
    reply = (
        adapter("watson")
        .connect()
        .analyze(
            {"sentiment": {}}, text="a" * 60_000, language="en", headers={"Authorization": "Bearer emulator"}
        )
    )
    assert reply.get_result()["usage"] == {"text_units": 5, "text_characters": 50_000, "features": 1}


def test_googles_real_rate_limit(server):
    server.services["google"].conditions = Conditions()
    ask(adapter("google"), [f"Good {number}" for number in range(600)])
    with pytest.raises(TooManyRequests):
        adapter("google").connect().analyze_sentiment(document={"content": "Good"}, retry=None)
    assert server.counts()["google"].over_limit == 1


def test_the_command_prints_what_to_export_and_then_its_counts(monkeypatch):
    command = [sys.executable, "-m", "sentivote", "emulate", "--set", "azure.state=dead-key"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            exported = {}
            while "OPENAI_API_KEY" not in exported:
                name, value = process.stdout.readline().strip().removeprefix("export ").split("=")
                exported[name] = value
                monkeypatch.setenv(name, value)
            assert ask(adapter("watson"), ["Lovely, wonderful lamp"])[0].scores[0] > 0
            assert "401" in ask(adapter("azure"), ["Good"])[0].reason
            with urlopen(exported["AZURE_LANGUAGE_ENDPOINT"] + "/counts") as reply:
                assert json.load(reply)["watson"]["usd"] == 0.003
        finally:
            process.send_signal(signal.SIGTERM)
        assert "watson: 1 requests" in process.stdout.read()
    assert process.returncode == 0


@pytest.mark.parametrize(
    "flags", [("--faults", 2), ("--set", "bing.latency=1"), ("--set", "llm.quirk=shy"), ("--port", 70000)]
)
def test_bad_flags_are_refused(sentivote_cli, flags):
    assert sentivote_cli("emulate", *flags)[0] == 2
