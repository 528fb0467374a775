"""A request, a response, and what an emulated service must define."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from decimal import Decimal
from email.message import Message
from typing import Any, ClassVar

KEY = "emulator"


@dataclass(frozen=True)
class Request:
    headers: Message
    body: Any
    size: int
    quirk: str | None = None


@dataclass(frozen=True)
class Response:
    """`answered` are the texts that it gives a result for, and `units` what they cost."""

    status: int
    body: Any
    answered: list[str] = field(default_factory=list)
    units: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    drip: float = 0  # seconds between the bytes of its body


class Protocol(ABC):
    name: ClassVar[str]
    path: ClassVar[str]
    key_header: ClassVar[str]
    limit: ClassVar[int]
    window: ClassVar[int]
    usd_per_unit: ClassVar[Decimal]
    quirks: ClassVar[tuple[str, ...]] = ()  # odd behaviours of real servers, which can be switched on
    # Status, code and message for "throttled", "broken", "dead-key", "no-quota" and "invalid".
    errors: ClassVar[dict[str, tuple[int, str, str]]]

    @abstractmethod
    def environment(self, url: str) -> dict[str, str]:
        """The variables that send the adapter here."""

    @abstractmethod
    def texts(self, request: Request) -> list[str]: ...

    @abstractmethod
    def answer(self, request: Request, failing: int | None) -> Response:
        """The reply, in which the text at `failing` gets an error of its own."""

    @abstractmethod
    def error_body(self, status: int, code: str, message: str) -> Any: ...

    def refusal(self, status: int, code: str, message: str) -> Response:
        return Response(status, self.error_body(status, code, message))

    def error(self, kind: str) -> Response:
        return self.refusal(*self.errors[kind])
