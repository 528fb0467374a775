"""What the adapters share: who they are, what they send, and how a batch becomes requests."""

import math
import os
import threading
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from types import ModuleType
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from sentivote.errors import InputError, import_extra
from sentivote.labelers.base import Budget, Service
from sentivote.labelers.cloud.circuit_breaker import CircuitBreaker
from sentivote.labelers.cloud.client_pool import ClientPool
from sentivote.labelers.cloud.errors import ServiceError, TimedOut
from sentivote.labelers.cloud.rate_limiter import SECONDS_IN, RateLimiter
from sentivote.labelers.cloud.sender import BatchSender, Document, Reply, Transport
from sentivote.loopback import bypass_proxies
from sentivote.masking import mask_contacts
from sentivote.options import Dollars
from sentivote.sentiment import LABELS, NEUTRAL, UNKNOWN_LANGUAGE
from sentivote.settings import Options
from sentivote.votes import Answer, Failure, Vote, Voter

CONTROL_TEXT = "It works well."
EMULATOR_PATH = "/sentivote-emulator"  # what tells our emulator from a proxy, whose bills are real
CODE_OF_LABEL = {label: code for code, label in enumerate(LABELS)} | {"mixed": NEUTRAL}
_WIDER_LANGUAGE = {"nb": "no", "nn": "no", "zh-Hant": "zh"}


def _checked_rate(rate: str) -> str:
    requests, _, period = rate.partition("/")
    if not (requests.isdecimal() and int(requests) and period in SECONDS_IN):
        raise ValueError("write it as 600/min or 150/s")
    return rate


Rate = Annotated[str, AfterValidator(_checked_rate)]
Concurrency = Annotated[int, Field(ge=1, le=256)]


class AdapterSettings(Options):
    """None of these changes a vote, so none is in a fingerprint."""

    price: Dollars
    rate: Rate
    concurrency: Concurrency = 8
    timeout: float = Field(30, gt=0, le=3600)
    attempts: int = Field(7, ge=1, le=50)
    backoff: float = Field(0.25, gt=0, le=60)


class Adapter(Service):
    """A subclass states its vendor's facts, makes a client and sends one request."""

    batch_size = 500
    seconds_per_text = 0.1

    extra: ClassVar[str]  # also the labeler's name
    vendor_voter: ClassVar[Voter]
    api: ClassVar[str]
    endpoint_variables: ClassVar[tuple[str, ...]]
    vendor_domains: ClassVar[tuple[str, ...]]
    texts_a_request: ClassVar[int] = 1
    one_language_a_request: ClassVar[bool] = False
    characters_a_unit: ClassVar[int]
    fewest_units: ClassVar[int] = 1
    # The vendor's code for a language, where it is not ours.
    language_codes: ClassVar[Mapping[str, str]] = {}

    def __init__(self, argument: str, options: Any) -> None:
        super().__init__(argument, options)
        self.usd_per_unit = options.price
        self.url = self.find_url()
        parts = urlsplit(self.url or "")
        self.destination = parts.netloc.rpartition("@")[2] + parts.path  # free of passwords
        self.simulated = parts.path.startswith(EMULATOR_PATH)
        if self.url:
            bypass_proxies()
        voter = self.vendor_voter
        prefix = "emulated-" if self.simulated else ""
        name = f"{voter.name}:{argument}" if argument else voter.name
        self.voter = replace(voter, name=prefix + name)
        breaker = CircuitBreaker(most_failures=min(10, options.concurrency + 2))
        self._transport = Transport(
            send=self._send_in_time,
            units=self.units_as_sent,
            control=self._document(None, CONTROL_TEXT, "en"),
            breaker=breaker,
            clients=ClientPool(self.connect, options.concurrency),
            limiter=RateLimiter(options.rate, breaker.sleep),
            attempts=options.attempts,
            backoff=options.backoff,
        )

    @property
    def fingerprint(self) -> str:
        """Another host may be a proxy or an imitation, so its votes never stand in for the vendor's."""
        elsewhere = self.url and not (self.simulated or self.is_vendors(self.url))
        return f"{self.voter.name}|{self.api}" + (f"|{self.destination}" if elsewhere else "")

    def knows(self, language: str) -> bool:
        return super().knows(_WIDER_LANGUAGE.get(language, language))

    def language_sent(self, language: str) -> str:
        """Most services must be told a language, even of a text too short to tell."""
        usual = "en" if language == UNKNOWN_LANGUAGE else _WIDER_LANGUAGE.get(language, language)
        return self.language_codes.get(language, usual)

    def find_url(self) -> str | None:
        for variable in self.endpoint_variables:
            if url := os.environ.get(variable, "").strip():
                return checked_url(url, variable)
        return None

    def is_vendors(self, url: str) -> bool:
        parts = urlsplit(url)
        return parts.scheme == "https" and f".{parts.hostname}".endswith(self.vendor_domains)

    def sdk(self, module: str) -> ModuleType:
        return import_extra(module, self.extra, f"The labeler '{self.extra}'")

    def missing(self, what: str) -> InputError:
        return InputError(
            f"The labeler '{self.extra}' needs {what}. Nothing was sent. To try it without an account, "
            "run 'sentivote emulate'."
        )

    def key(self, variable: str) -> str:
        """The key in this environment variable, or "" if there is none."""
        key = os.environ.get(variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has. Copy the key again.")
        return key

    def check_ready(self) -> None:
        self.connect()

    @abstractmethod
    def connect(self) -> Any:
        """A client with the SDK's retries off. Sends nothing; raises InputError if a key is missing."""

    @abstractmethod
    def fit(self, text: str) -> str:
        """As much of the text as the service accepts."""

    @abstractmethod
    def send(self, client: Any, documents: Sequence[Document]) -> Reply:
        """Make one request. Raises ServiceError in place of the SDK's errors."""

    def units_as_sent(self, text: str) -> int:
        return max(self.fewest_units, math.ceil(len(text) / self.characters_a_unit))

    def units(self, text: str) -> int:
        return self.units_as_sent(self.fit(_sendable(text)))

    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        """Ask with no budget and no ledger. A run uses `ask_paying`."""
        budget = _NoBudget()
        self.ask_paying(texts, languages, budget)
        return [budget.answers.get(position, Failure("interrupted")) for position in range(len(texts))]

    def ask_paying(self, texts: Sequence[str], languages: Sequence[str], budget: Budget) -> None:
        groups: dict[str, list[Document]] = defaultdict(list)
        for position, (text, language) in enumerate(zip(texts, languages, strict=True)):
            document = self._document(position, text, language)
            groups[document.language if self.one_language_a_request else ""].append(document)
        size = self.texts_a_request
        requests = [group[at : at + size] for group in groups.values() for at in range(0, len(group), size)]
        BatchSender(self._transport, budget, self.usd_per_unit).run(requests, self.options.concurrency)

    def stop(self) -> None:
        self._transport.breaker.interrupt()

    def _document(self, position: int | None, text: str, language: str) -> Document:
        whole = _sendable(text)
        sent = self.fit(whole)
        return Document(position, sent, self.language_sent(language), cut=len(sent) < len(whole))

    def _send_in_time(self, client: Any, documents: Sequence[Document]) -> Reply:
        """The SDKs time each read alone, so a reply that drips would be waited for without end."""
        outcome: Future[Reply] = Future()

        def send() -> None:
            try:
                outcome.set_result(self.send(client, documents))
            except ServiceError as error:
                outcome.set_exception(error)
            except Exception as error:  # SDKs raise anything from KeyError to TypeError on an odd reply
                failure = Failure(f"its reply could not be read ({type(error).__name__})")
                outcome.set_result(Reply(dict.fromkeys(range(len(documents)), failure)))

        threading.Thread(target=send, daemon=True).start()
        try:
            return outcome.result(self.options.timeout)
        except TimeoutError:
            raise TimedOut from None


class _NoBudget:
    def __init__(self) -> None:
        self.answers: dict[int, Answer] = {}

    def reserve(self, units: int, usd: float) -> int:
        return 0

    def settle(self, ticket: int | None, units: int, usd: float, answers: Mapping[int, Answer]) -> None:
        self.answers.update(answers)


def _sendable(text: str) -> str:
    """Masked, and free of the lone surrogates that SDKs cannot encode."""
    return mask_contacts(text.encode("utf-8", "replace").decode())


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url.rstrip("/")
    except ValueError:
        pass
    raise InputError(f"{source} is not a web address. Write it as https://HOST.")


def first_bytes(text: str, limit: int) -> str:
    """The longest start of `text` that fits in `limit` bytes of UTF-8."""
    return text.encode()[:limit].decode(errors="ignore")


def vendor_vote(label: object, *scores: float) -> Answer:
    """A vendor's label as ours, with mixed joined to neutral."""
    code = CODE_OF_LABEL.get(str(label).lower())
    if code is None or not all(map(math.isfinite, scores)):
        return Failure("its reply held an unknown label or score")
    return Vote(code, tuple(map(float, scores)))
