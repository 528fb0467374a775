"""One emulated service: its rate limit, its faults, and its count of what it was sent."""

import math
import random
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field

from sentivote.emulator.wire import Protocol, Request, Response
from sentivote.errors import InputError
from sentivote.settings import Options

FAULTS = ("throttled", "broken", "timed-out", "dropped", "document")


class Conditions(Options):
    """How a service behaves. `limit` is requests in its own window; `hang` is how long a time-out lasts."""

    latency: float = Field(default=0, ge=0, le=600)
    faults: float = Field(default=0, ge=0, le=1)
    limit: int | None = Field(default=None, ge=1)
    hang: float = Field(default=35, ge=0, le=600)
    state: Literal["up", "down", "dead-key", "no-quota"] = "up"
    drip: float = Field(default=0, ge=0, le=600)
    quirk: str | None = None


@dataclass
class Counts:
    """What a service was sent, and what it billed."""

    requests: int = 0
    texts: int = 0
    distinct_texts: int = 0
    over_limit: int = 0
    faults: dict[str, int] = field(default_factory=dict)
    units: int = 0
    usd: float = 0.0


class EmulatedService:
    """`conditions` may be replaced while it runs."""

    def __init__(self, protocol: Protocol, conditions: Conditions, seed: int) -> None:
        if conditions.quirk not in (None, *protocol.quirks):
            known = ", ".join(protocol.quirks) or "none"
            raise InputError(
                f"The {protocol.name} emulator has no quirk '{conditions.quirk}'. It has: {known}."
            )
        self.protocol = protocol
        self.conditions = conditions
        self.received: Counter[str] = Counter()
        self.answered: Counter[str] = Counter()  # texts whose result was written to the connection
        self.counts = Counts()
        self._arrivals: deque[float] = deque()
        self._random = random.Random(f"{seed}:{protocol.name}")
        self._lock = threading.Lock()

    def serve(self, request: Request) -> Response | None:
        """The response, or None to close the connection without one."""
        conditions, counts, texts = self.conditions, self.counts, self.protocol.texts(request)
        with self._lock:
            self.received.update(texts)
            counts.requests += 1
            counts.texts += len(texts)
            counts.distinct_texts = len(self.received)
            if rejection := self._rejection(request, conditions):
                return rejection
            fault = self._random.choice(FAULTS) if self._random.random() < conditions.faults else None
            failing = self._random.randrange(len(texts)) if fault == "document" else None
            if fault:
                counts.faults[fault] = counts.faults.get(fault, 0) + 1
        if fault in ("throttled", "broken"):
            response = self.protocol.error(fault)
        else:
            response = self.protocol.answer(replace(request, quirk=conditions.quirk), failing)
        lost = fault in ("timed-out", "dropped")
        with self._lock:
            counts.units += response.units
            counts.usd = float(counts.units * self.protocol.usd_per_unit)
            self.answered.update([] if lost else response.answered)
        time.sleep(conditions.hang if fault == "timed-out" else conditions.latency)
        return None if lost else replace(response, drip=conditions.drip)

    def _rejection(self, request: Request, conditions: Conditions) -> Response | None:
        protocol, now = self.protocol, time.monotonic()
        if protocol.key_header not in request.headers:
            return protocol.error("dead-key")
        if conditions.state != "up":
            return protocol.error("broken" if conditions.state == "down" else conditions.state)
        while self._arrivals and self._arrivals[0] <= now - protocol.window:
            self._arrivals.popleft()
        if len(self._arrivals) < (conditions.limit or protocol.limit):
            self._arrivals.append(now)
            return None
        self.counts.over_limit += 1
        wait = math.ceil(self._arrivals[0] + protocol.window - now)
        return replace(protocol.error("throttled"), headers={"Retry-After": str(wait)})
