"""The one interface of all labelers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Protocol

from sentivote.sentiment import UNKNOWN_LANGUAGE, Codes, Floats
from sentivote.settings import Options
from sentivote.votes import Answer, Voter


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

    def __init__(self, argument: str, options: Any) -> None:
        self.argument = argument
        self.options = options

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """What the ledger files its votes under: all that changes its scores, and nothing else."""

    def knows(self, language: str) -> bool:
        """Whether it should be asked about a text in this language."""
        return self.languages is None or language == UNKNOWN_LANGUAGE or language in self.languages

    def check_ready(self) -> None:  # noqa: B027
        """Raise InputError if asking cannot work: a missing key, extra or model. Called before any ask."""

    @abstractmethod
    def ask(self, texts: Sequence[str], languages: Sequence[str]) -> list[Answer]:
        """One answer for each text, in order. No text is blank, and `knows` holds for each language."""

    def relabel(self, labels: Codes, scores: Floats) -> Codes:
        """The labels that stored votes have under today's thresholds."""
        return labels


class Till(Protocol):
    """Where a service's requests are paid for and their answers committed. Safe to call from any thread."""

    def reserve(self, units: int, usd: float) -> int | None:
        """Set money aside for one attempt at a request. Returns a ticket, or None past the budget."""

    def settle(self, ticket: int | None, units: int, usd: float, answers: Mapping[int, Answer]) -> None:
        """In one commit: replace the reservation by what was billed, and keep the final answers.

        `answers` are keyed by position in the batch. Answers that cost nothing need no ticket.
        """


class Service(Labeler):
    """A labeler that sends texts off the machine and is billed for them."""

    unit: str  # the vendor's billing unit, in words
    usd_per_unit: float

    @abstractmethod
    def units(self, text: str) -> int:
        """The most units that one answer for this text is billed."""

    @abstractmethod
    def ask_paying(self, texts: Sequence[str], languages: Sequence[str], till: Till) -> None:
        """Answer every text through `till`, request by request. Several batches may run at once."""

    @abstractmethod
    def stop(self) -> None:
        """Send nothing more; requests in flight are still settled."""
