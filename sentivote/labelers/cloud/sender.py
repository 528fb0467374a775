"""One batch on its way to a service: the only layer of retries, and the paying for each attempt."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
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
    """A text as it is sent. `position` is its place in the batch, and None for the control text."""

    position: int | None
    text: str
    language: str
    units: int
    cut: bool


@dataclass(frozen=True)
class Reply:
    """Answers and unbilled errors, by place in the request. `units` is the bill, if the service states it."""

    answers: Mapping[int, Answer]
    errors: Mapping[int, TextRefused | TransientError] = field(default_factory=dict)
    units: int | None = None


@dataclass
class BatchSender:
    """`send` makes one request, and returns a Reply or raises ServiceError."""

    breaker: CircuitBreaker
    clients: ClientPool
    limiter: RateLimiter
    till: Budget
    send: Callable[[Any, Sequence[Document]], Reply]
    control: Document
    usd_per_unit: float
    attempts: int
    backoff: float
    _answered: set[int] = field(default_factory=set)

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
        if self.breaker.reason and not self.breaker.interrupted_at:
            self._answer(
                [document for request in requests for document in request], Failure(self.breaker.reason)
            )

    def _join(self, workers: list[threading.Thread]) -> None:
        for worker in workers:
            while worker.is_alive():
                if (
                    self.breaker.interrupted_at
                    and time.monotonic() > self.breaker.interrupted_at + _GRACE_SECONDS
                ):
                    return
                worker.join(0.1)

    def _work(self, queue: deque[Sequence[Document]], crashes: list[BaseException]) -> None:
        try:
            while True:
                try:
                    request = queue.popleft()
                except IndexError:
                    return
                self._send(request, self.attempts)
        except ServiceStopped:
            return
        except BaseException as crash:
            crashes.append(crash)
            self.breaker.interrupt()

    def _send(self, documents: Sequence[Document], attempts: int) -> None:
        began = time.monotonic()
        try:
            self._with_retries(documents, attempts)
        except RequestRefused as refusal:
            self._find_refused(self._unanswered(documents), refusal)
        except TransientError as error:
            self.breaker.note_failure(began, str(error))
            left = self._unanswered(documents)
            if len(left) == 1 or isinstance(error, RateLimited):
                self._answer(left, Failure(str(error)))
                return
            # One text may be what breaks the request, so each gets a last try alone.
            for document in left:
                self._send([document], attempts=1)

    def _find_refused(self, documents: Sequence[Document], refusal: RequestRefused) -> None:
        if half := len(documents) // 2:
            self._send(documents[:half], self.attempts)
            self._send(documents[half:], self.attempts)
            return
        # An abstention is for ever, so a vague refusal becomes one only if a harmless text gets through.
        try:
            if not isinstance(refusal, TextRefused):
                self._with_retries([self.control], self.attempts)
        except RequestRefused as general:
            self.breaker.stop(f"{general}: it refuses every request; check its key, endpoint and settings")
        except TransientError:
            self._answer(documents, Failure(str(refusal)))
        else:
            self._answer(documents, _abstention(refusal))

    def _with_retries(self, documents: Sequence[Document], attempts: int) -> None:
        longest = 32 * self.backoff
        jittered = wait_exponential(self.backoff, longest) + wait_random_exponential(self.backoff, longest)

        def wait(state: RetryCallState) -> float:
            return max(jittered(state), _error_of(state).wait)

        def give_up(state: RetryCallState) -> bool:
            # An earlier run may have used up the rate limit's window; outlast it.
            young = time.monotonic() - state.start_time < 1.25 * self.limiter.window
            return state.attempt_number >= attempts and not (
                young and isinstance(_error_of(state), RateLimited)
            )

        retrying = Retrying(
            self.breaker.sleep, give_up, wait, retry_if_exception_type(TransientError), reraise=True
        )
        retrying(lambda: self._attempt(self._unanswered(documents)))

    def _attempt(self, documents: Sequence[Document]) -> None:
        units = sum(document.units for document in documents)
        with self.clients.client() as client, self.limiter.request():
            self.breaker.sleep(0)
            ticket = self.till.reserve(units, units * self.usd_per_unit)
            if ticket is None:
                self.breaker.stop(BUDGET_SPENT)
                raise ServiceStopped
            sent_at = time.monotonic()
            try:
                reply = self.send(client, documents)
            except ServiceError as error:
                if isinstance(error, FatalError):
                    self.breaker.stop(str(error))
                self._settle(ticket, units if error.billed else 0, {})
                self.breaker.sleep(0)
                raise
            self._accept(ticket, documents, reply, sent_at)

    def _accept(self, ticket: int, documents: Sequence[Document], reply: Reply, sent_at: float) -> None:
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

    def _unanswered(self, documents: Sequence[Document]) -> list[Document]:
        return [document for document in documents if document.position not in self._answered]

    def _answer(self, documents: Sequence[Document], answer: Answer) -> None:
        if left := self._unanswered(documents):
            self._settle(None, 0, dict.fromkeys(left, answer))

    def _settle(self, ticket: int | None, units: int, answers: Mapping[Document, Answer]) -> None:
        placed = {each.position: answer for each, answer in answers.items() if each.position is not None}
        self.till.settle(ticket, units, units * self.usd_per_unit, placed)
        self._answered.update(placed)


def _abstention(refusal: RequestRefused) -> Abstention:
    return Abstention(f"the service refuses this text ({refusal})")


def _error_of(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()
