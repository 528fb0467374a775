"""One batch on its way to a service: the only layer of retries, and the paying for each attempt."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    wait_exponential,
    wait_random_exponential,
)

from sentivote.labelers.base import Budget
from sentivote.labelers.cloud.circuit_breaker import CircuitBreaker, ServiceStopped
from sentivote.labelers.cloud.client_pool import ClientPool
from sentivote.labelers.cloud.errors import (
    FatalError,
    RateLimited,
    RequestChanged,
    RequestRefused,
    ServiceError,
    TextRefused,
    TransientError,
)
from sentivote.labelers.cloud.rate_limiter import RateLimiter
from sentivote.votes import BUDGET_SPENT, Abstention, Answer, Failure, Vote

NO_ANSWER = Failure("its reply held no answer for this text")
_GRACE_SECONDS = 2  # how long an interrupted batch waits for the requests in flight


@dataclass(frozen=True, slots=True)
class Document:
    """A text as it is sent. `position` is its place in the batch; `units` are set aside for one attempt."""

    position: int | None
    text: str
    language: str
    cut: bool
    units: int = 0

    @property
    def is_control(self) -> bool:
        """A harmless text of our own, sent to learn whether a refusal is about a review."""
        return self.position is None


@dataclass(frozen=True)
class Reply:
    """Answers and unbilled errors, by place in the request. `units` is the bill, if the service states it."""

    answers: Mapping[int, Answer]
    errors: Mapping[int, TextRefused | TransientError] = field(default_factory=dict)
    units: int | None = None
    stop: str | None = None  # why nothing more may be sent


@dataclass
class Transport:
    """What all batches for one service share. `send` makes one request, or raises ServiceError."""

    send: Callable[[Any, Sequence[Document]], Reply]
    units: Callable[[str], int]
    control: Document
    breaker: CircuitBreaker
    clients: ClientPool
    limiter: RateLimiter
    attempts: int
    backoff: float
    unsettled: int = 0  # requests for which money is set aside
    lock: threading.Lock = field(default_factory=threading.Lock)


class BatchSender:
    def __init__(self, transport: Transport, budget: Budget, usd_per_unit: float) -> None:
        self.transport, self.breaker = transport, transport.breaker
        self.budget, self.usd_per_unit = budget, usd_per_unit
        self._answered: set[int] = set()
        self._budget_spent = False

    def run(self, requests: Sequence[Sequence[Document]], threads: int) -> None:
        """Settle an answer for every document, unless the service is interrupted."""
        queue = deque(requests)
        crashes: list[BaseException] = []
        # Daemons, so that a request that hangs cannot hold up the exit after Ctrl-C.
        workers = [
            threading.Thread(target=self._work, args=(queue, crashes), daemon=True)
            for _ in range(min(threads, len(requests)))
        ]
        try:
            for worker in workers:
                worker.start()
            self._join(workers)
        except BaseException:
            self.breaker.interrupt()
            self._join(workers)
            raise
        if crashes:
            raise crashes[0]
        reason = self.breaker.reason or (self._budget_spent and BUDGET_SPENT)
        if reason and not self.breaker.interrupted_at:
            self._answer([document for request in requests for document in request], Failure(reason))

    def _join(self, workers: list[threading.Thread]) -> None:
        for worker in workers:
            while worker.is_alive():
                interrupted_at = self.breaker.interrupted_at
                if interrupted_at and time.monotonic() > interrupted_at + _GRACE_SECONDS:
                    return
                worker.join(0.1)

    def _work(self, queue: deque[Sequence[Document]], crashes: list[BaseException]) -> None:
        try:
            while True:
                try:
                    request = queue.popleft()
                except IndexError:
                    return
                self._send(request, self.transport.attempts)
        except ServiceStopped:
            return
        except BaseException as crash:
            crashes.append(crash)
            self.breaker.interrupt()

    def _send(self, documents: Sequence[Document], attempts: int, control_passed: bool = False) -> None:
        began = time.monotonic()
        try:
            self._with_retries(documents, attempts)
        except RequestRefused as refusal:
            left = self._unanswered(documents)
            if half := len(left) // 2:
                self._send(left[:half], self.transport.attempts)
                self._send(left[half:], self.transport.attempts)
            elif (control_passed and not refusal.untried) or isinstance(refusal, TextRefused):
                self._answer(left, _abstention(refusal))
            else:
                self._check_refusal(left, refusal)
        except TransientError as error:
            self.breaker.note_failure(began, str(error))
            left = self._unanswered(documents)
            if len(left) == 1 or isinstance(error, RateLimited):
                self._answer(left, Failure(str(error)))
                return
            # One text may be what breaks the request, so each gets a last try alone.
            for document in left:
                self._send([document], attempts=1)

    def _check_refusal(self, documents: Sequence[Document], refusal: RequestRefused) -> None:
        """An abstention lasts, so a vague refusal is one only if it recurs after the control got through."""
        try:
            (answer,) = self._with_retries([self.transport.control], self.transport.attempts)
        except RequestRefused as general:
            self.breaker.stop(f"{general}: it refuses every request; check its key, endpoint and settings")
            return
        except TransientError:
            answer = NO_ANSWER
        if isinstance(answer, Failure):
            self._answer(documents, Failure(str(refusal)))
        else:
            self._send(documents, self.transport.attempts, control_passed=True)

    def _with_retries(self, documents: Sequence[Document], attempts: int) -> list[Answer]:
        first, longest = self.transport.backoff, 32 * self.transport.backoff
        jittered = wait_exponential(first, longest) + wait_random_exponential(first, longest)

        def wait(state: RetryCallState) -> float:
            return max(jittered(state), _error_of(state).wait)

        def give_up(state: RetryCallState) -> bool:
            # An earlier run may have used up the rate limit's window; outlast it.
            young = time.monotonic() - state.start_time < 1.25 * self.transport.limiter.window
            return state.attempt_number >= attempts and not (
                young and isinstance(_error_of(state), RateLimited)
            )

        retrying = Retrying(
            self.breaker.sleep, give_up, wait, retry_if_exception_type(TransientError), reraise=True
        )
        return retrying(lambda: self._attempt(self._unanswered(documents)))

    def _attempt(self, documents: Sequence[Document]) -> list[Answer]:
        with self.transport.clients.client() as client:
            while True:
                with suppress(RequestChanged):
                    priced = [replace(each, units=self.transport.units(each.text)) for each in documents]
                    return self._request(client, priced)

    def _request(self, client: Any, documents: Sequence[Document]) -> list[Answer]:
        units = sum(document.units for document in documents)
        ticket = self._reserve(units)
        try:
            with self.transport.limiter.request():
                self.breaker.sleep(0)
                sent_at = time.monotonic()
                reply = self.transport.send(client, documents)
        except (ServiceStopped, RequestChanged) as unanswered:
            self._settle(ticket, getattr(unanswered, "units", 0), {})
            raise
        except ServiceError as error:
            if isinstance(error, FatalError):
                self.breaker.stop(str(error))
            self._settle(ticket, units if error.billed else 0, {})
            self.breaker.sleep(0)
            raise
        if reply.stop:
            self.breaker.stop(reply.stop)
        return self._accept(ticket, documents, reply, sent_at)

    def _reserve(self, units: int) -> int:
        """Set the money aside. If it is short, wait for what the requests in flight give back."""
        transport = self.transport
        self.breaker.sleep(0)
        while not self._budget_spent:
            with transport.lock:
                if (ticket := self.budget.reserve(units, units * self.usd_per_unit)) is not None:
                    transport.unsettled += 1
                    return ticket
                self._budget_spent = not transport.unsettled
            self.breaker.sleep(0 if self._budget_spent else 0.02)
        raise ServiceStopped  # this batch only: other refunds may leave money for a later one

    def _accept(
        self, ticket: int, documents: Sequence[Document], reply: Reply, sent_at: float
    ) -> list[Answer]:
        """Commit what a reply settles, and raise TransientError if some of its texts should be sent again."""
        answers: dict[Document, Answer] = {}
        again: TransientError | None = None
        units = 0
        for place, document in enumerate(documents):
            if isinstance(error := reply.errors.get(place), TransientError):
                again = error
            elif error:
                answers[document] = _abstention(error)
            else:
                answer = reply.answers.get(place, NO_ANSWER)
                answers[document] = replace(answer, cut=document.cut) if isinstance(answer, Vote) else answer
                units += document.units
        self._settle(ticket, units if reply.units is None else reply.units, answers)

        failures = [answer for answer in answers.values() if isinstance(answer, Failure)]
        if len(failures) < len(answers):
            self.breaker.note_answer()
        elif failures:
            self.breaker.note_failure(sent_at, failures[0].reason)
        if again:
            raise again
        return list(answers.values())

    def _unanswered(self, documents: Sequence[Document]) -> list[Document]:
        return [document for document in documents if document.position not in self._answered]

    def _answer(self, documents: Sequence[Document], answer: Answer) -> None:
        if left := self._unanswered(documents):
            self._settle(None, 0, dict.fromkeys(left, answer))

    def _settle(self, ticket: int | None, units: int, answers: Mapping[Document, Answer]) -> None:
        placed = {each.position: answer for each, answer in answers.items() if each.position is not None}
        self.budget.settle(ticket, units, units * self.usd_per_unit, placed)
        self._answered.update(placed)
        if ticket is not None:
            with self.transport.lock:
                self.transport.unsettled -= 1


def _abstention(refusal: RequestRefused) -> Abstention:
    return Abstention(f"the service refuses this text ({refusal})")


def _error_of(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()
