"""The one interface of all labelers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Protocol

from sentivote.sentiment import UNKNOWN_LANGUAGE, Codes, Floats, Mask
from sentivote.settings import Options
from sentivote.votes import Answer, Voter


class Budget(Protocol):
    """Where a service's requests are paid for and their answers committed. Safe to call from any thread."""

    def reserve(self, units: int, usd: float) -> int | None:
        """Set money aside for one attempt at a request. Returns a ticket, or None if none may be sent."""

    def settle(self, ticket: int | None, units: int, usd: float, answers: Mapping[int, Answer]) -> None:
        """In one commit: replace the reservation by what was billed, and keep the final answers.

        `answers` are keyed by position in the batch. Answers that cost nothing need no ticket. A bill that
        cannot be true counts as the reservation; any other is booked in full, even above the reservation.
        """


class Labeler(ABC):
    """Maps texts to answers. Making one is quick and sends no text; models load on the first `ask`.

    `argument` is what follows the colon in `hf:MODEL`, and `options` is a checked `Settings` of the class.
    """

    Settings: ClassVar[type[Options]] = Options
    needs_argument: ClassVar[bool] = False

    voter: Voter
    languages: frozenset[str] | None = None  # ISO 639-1 codes; None for any
    seconds_per_text: float = 0.001  # a fixed estimate that orders a panel, so that plans repeat exactly
    batch_size: int = 2048  # texts a task, and so the most work that a kill can lose
    simulated: bool = False  # a mock, or a real client talking to an emulator
    remote: bool = False  # texts leave this process, and go through `ask_paying`
    destination: str = ""  # where they go, without any secret
    refusal_settings: str = ""  # those that can make it refuse a text; when they change, it is asked again
    unit: str | None = None  # the vendor's billing unit, in words
    usd_per_unit: float = 0.0

    def __init__(self, argument: str, options: Any) -> None:
        self.argument = argument
        self.options = options

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """What the ledger files its votes under: all that changes its scores, and nothing else."""

    def knows(self, language: str) -> bool:
        """Whether it should be asked about a text in this language."""
        code = language.partition("-")[0]
        return self.languages is None or code == UNKNOWN_LANGUAGE or code in self.languages

    def check_ready(self) -> None:  # noqa: B027
        """Raise InputError if asking cannot work: a missing key, extra or model. Called before any ask."""

    @abstractmethod
    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        """One answer for each text, in order. No text is blank, and `knows` holds for each language."""

    def relabel(self, labels: Codes, scores: Floats) -> Codes:
        """The labels that stored votes have under today's thresholds."""
        return labels

    def language_sent(self, language: str) -> str:
        """The language that it is told for a text in this one; "" if it is told none."""
        return ""

    def saw(self, keys: Sequence[str]) -> Mask | None:
        """Which of these texts it was trained on, if it was trained on the user's."""
        return None

    def units(self, text: str) -> int:
        """The most units that one answer for this text is billed."""
        return 0

    def ask_paying(self, texts: Sequence[str], languages: Sequence[str], budget: Budget) -> None:
        """Answer every text through `budget`, request by request. Several batches may run at once."""
        budget.settle(None, 0, 0, dict(enumerate(self.ask(texts, languages))))

    def stop(self) -> None:  # noqa: B027
        """Send nothing more; requests in flight are still settled."""


class Service(Labeler):
    """A labeler that sends texts off the machine and is billed. It sets `unit` and `usd_per_unit`."""

    remote = True

    @abstractmethod
    def units(self, text: str) -> int: ...

    @abstractmethod
    def ask_paying(self, texts: Sequence[str], languages: Sequence[str], budget: Budget) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...
