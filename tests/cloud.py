"""Servers and budgets for the tests of the paid services."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from sentivote.emulator import Conditions, Emulator
from sentivote.emulator.protocols import PROTOCOLS
from sentivote.labelers import make_labeler

FOUR = ("google", "amazon", "watson", "azure")
FIVE = (*FOUR, "llm")
QUICK = {"rate": "100000/s", "backoff": 0.001, "concurrency": 4}


def adapter(name, **options):
    """An adapter that neither waits for its rate limit nor backs off for long."""
    spec, price = ("llm:model", {"price": 1}) if name == "llm" else (name, {})
    return make_labeler(spec, {spec: QUICK | price | options})


def ask(labeler, texts, language="en"):
    return labeler.ask(texts, [language] * len(texts))


def reviews(count):
    return [f"{('Lovely', 'Awful', 'Plain')[number % 3]} lamp number {number}" for number in range(count)]


@contextmanager
def emulated(monkeypatch, **conditions):
    with Emulator(dict.fromkeys(FIVE, Conditions(**{"limit": 10**6} | conditions))) as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server


def change(service, **conditions):
    service.conditions = service.conditions.model_copy(update=conditions)


@contextmanager
def canned(monkeypatch, reply):
    """A server that shares no replies with the emulators. Yields the requests that it has had.

    `reply` is (status, body) or (status, body, headers), or a function from a request to one.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers["Content-Length"])).decode()
            request = SimpleNamespace(path=self.path, headers=self.headers, raw=raw)
            request.body = json.loads(raw) if raw.startswith("{") else None
            requests.append(request)
            status, body, *headers = reply(request) if callable(reply) else reply
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json")
            for name, value in (headers[0] if headers else {}).items():
                self.send_header(name, value)
            with suppress(ConnectionError):  # the client timed out
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        for protocol in PROTOCOLS:
            for name, value in protocol.environment(f"http://127.0.0.1:{server.server_port}").items():
                monkeypatch.setenv(name, value)
        monkeypatch.delenv("NATURAL_LANGUAGE_UNDERSTANDING_APIKEY")
        monkeypatch.setenv("NATURAL_LANGUAGE_UNDERSTANDING_BEARER_TOKEN", "emulator")
        try:
            yield requests
        finally:
            server.shutdown()


class CountingBudget:
    """Holds a service to its budget, and to answering each text once."""

    def __init__(self, limit=float("inf"), overruns=False):
        self.limit, self.answers, self.open, self.units, self.usd = limit, {}, {}, 0, 0.0
        self._lock, self._overruns = threading.Lock(), overruns

    def reserve(self, units, usd):
        with self._lock:
            if self.usd + sum(self.open.values()) + usd > self.limit + 1e-12:
                return None
            ticket = max(self.open, default=0) + 1
            self.open[ticket] = usd
            return ticket

    def settle(self, ticket, units, usd, answers):
        with self._lock:
            assert not self.answers.keys() & answers.keys()
            reserved = 0 if ticket is None else self.open.pop(ticket)
            assert 0 <= usd <= reserved or self._overruns
            self.units += units
            self.usd += usd
            self.answers.update(answers)


def pay(labeler, texts, budget=None):
    budget = budget or CountingBudget()
    labeler.ask_paying(texts, ["en"] * len(texts), budget)
    return budget
