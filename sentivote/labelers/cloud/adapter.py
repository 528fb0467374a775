"""What the adapters share: who they are, what they send, and how a batch becomes requests."""

import math
import os
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from sentivote.errors import InputError, import_extra
from sentivote.labelers.base import Budget, Service
from sentivote.labelers.cloud.circuit_breaker import CircuitBreaker
from sentivote.labelers.cloud.client_pool import ClientPool
from sentivote.labelers.cloud.errors import ServiceError
from sentivote.labelers.cloud.rate_limiter import SECONDS_IN, RateLimiter
from sentivote.labelers.cloud.sender import BatchSender, Document, Reply
from sentivote.masking import mask_contacts
from sentivote.options import Dollars
from sentivote.sentiment import LABELS, NEUTRAL, UNKNOWN_LANGUAGE
from sentivote.settings import Options
from sentivote.votes import Answer, Failure, Vote, Voter

CONTROL_TEXT = "It works well."
_CODE_OF_LABEL = {label: code for code, label in enumerate(LABELS)} | {"mixed": NEUTRAL}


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

    def __init__(self, argument: str, options: Any) -> None:
        super().__init__(argument, options)
        self.usd_per_unit = options.price
        self.endpoint = self.find_endpoint()
        self.simulated = self.is_emulated()
        voter = self.vendor_voter
        prefix = "emulated-" if self.simulated else ""
        name = f"{voter.name}:{argument}" if argument else voter.name
        self.voter = replace(voter, name=prefix + name, kind=prefix + voter.kind)
        self._breaker = CircuitBreaker(min(10, options.concurrency + 2))
        self._clients = ClientPool(self.connect, options.concurrency)
        self._limiter = RateLimiter(options.rate, self._breaker.sleep)

    @property
    def fingerprint(self) -> str:
        return f"{self.voter.name}|{self.api}"

    def find_endpoint(self) -> str | None:
        for variable in self.endpoint_variables:
            if url := os.environ.get(variable, "").strip():
                return checked_url(url, variable)
        return None

    def is_emulated(self) -> bool:
        return self.endpoint is not None and not self.is_vendors(self.endpoint)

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
        till = _OpenTill()
        self.ask_paying(texts, languages, till)
        return [till.answers.get(position, Failure("interrupted")) for position in range(len(texts))]

    def ask_paying(self, texts: Sequence[str], languages: Sequence[str], till: Budget) -> None:
        groups: dict[str, list[Document]] = defaultdict(list)
        for position, (text, language) in enumerate(zip(texts, languages, strict=True)):
            document = self._document(position, text, language)
            groups[language_or_english(document) if self.one_language_a_request else ""].append(document)
        size = self.texts_a_request
        requests = [group[at : at + size] for group in groups.values() for at in range(0, len(group), size)]
        control, options = self._document(None, CONTROL_TEXT, "en"), self.options
        shared = self._breaker, self._clients, self._limiter
        BatchSender(
            *shared, till, self._send_safely, control, self.usd_per_unit, options.attempts, options.backoff
        ).run(requests, options.concurrency)

    def stop(self) -> None:
        self._breaker.interrupt()

    def _document(self, position: int | None, text: str, language: str) -> Document:
        whole = _sendable(text)
        sent = self.fit(whole)
        return Document(position, sent, language, self.units_as_sent(sent), cut=len(sent) < len(whole))

    def _send_safely(self, client: Any, documents: Sequence[Document]) -> Reply:
        try:
            return self.send(client, documents)
        except ServiceError:
            raise
        except Exception as error:  # SDKs raise anything from KeyError to TypeError on an odd reply
            failure = Failure(f"its reply could not be read ({type(error).__name__})")
            return Reply(dict.fromkeys(range(len(documents)), failure))


class _OpenTill:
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


def language_or_english(document: Document) -> str:
    """For services that must be told a language, even of a text too short to tell."""
    return "en" if document.language == UNKNOWN_LANGUAGE else document.language


def vendor_vote(label: object, *scores: float) -> Answer:
    """A vendor's label as ours, with mixed joined to neutral."""
    code = _CODE_OF_LABEL.get(str(label).lower())
    if code is None or not all(map(math.isfinite, scores)):
        return Failure("its reply held an unknown label or score")
    return Vote(code, tuple(map(float, scores)))
