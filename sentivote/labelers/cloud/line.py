"""What all requests to one service share: its connections, its rate limit, and the switch that stops it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import LifoQueue
from typing import Any

from pyrate_limiter import AbstractBucket, InMemoryBucket, Rate, RateItem, StateBucket

SECONDS_IN = {"s": 1, "min": 60}
_MOST_FRUITLESS_REQUESTS = 10


class LineClosed(Exception):
    """The service was stopped, so nothing more is sent."""


def _bucket(requests: int, period: str) -> AbstractBucket:
    """Each period is a little long, since the service counts arrivals, and a request can be held up."""
    if period == "min":
        return InMemoryBucket([Rate(requests, 60_700)])  # a small run need not wait at all
    # A burst held up by a fraction of a second would run into the next one, so these are spaced evenly.
    return StateBucket([Rate(requests, 1080, burst=1 + requests // 30)])


class Line:
    """`rate` is written "600/min" or "150/s". `connect` makes a client, which one thread uses at a time."""

    def __init__(self, connect: Callable[[], Any], rate: str, concurrency: int) -> None:
        requests, _, period = rate.partition("/")
        self.window = SECONDS_IN[period]
        self._bucket = _bucket(int(requests), period)
        self._bucket_lock = threading.Lock()

        self._connect = connect
        self._lock = threading.Lock()
        # The first request goes alone, so that a dead key is found by one request. None is a client to make.
        self._clients: LifoQueue[Any] = LifoQueue()
        self._clients.put(None)
        self._held_back = concurrency - 1

        self._closed = threading.Event()
        self.reason: str | None = None  # why it closed, unless it was interrupted
        self.interrupted_at: float | None = None
        self._answered_at = 0.0
        self._fruitless = 0
        self._most_fruitless = min(_MOST_FRUITLESS_REQUESTS, concurrency + 2)

    @contextmanager
    def turn(self) -> Iterator[Any]:
        """Wait for a free client and for the rate limit; the block may then send one request."""
        client = self._clients.get()
        try:
            self.sleep(0)
            if client is None:
                with self._lock:
                    client = self._connect()
            self._wait_for_rate()
            yield client
        finally:
            while self._held_back:
                self._held_back -= 1
                self._clients.put(None)
            self._clients.put(client)

    def _wait_for_rate(self) -> None:
        bucket = self._bucket
        with self._bucket_lock:
            bucket.leak(bucket.now())
            while not bucket.put(request := RateItem("request", bucket.now())):
                self.sleep(bucket.waiting(request) / 1000)  # type: ignore[operator]
        self.sleep(0)

    def sleep(self, seconds: float) -> None:
        """Wait, but raise LineClosed as soon as the line is closed."""
        if self._closed.wait(seconds):
            raise LineClosed

    def close(self, reason: str) -> None:
        """Send nothing more. The first reason given becomes the failure of every text left."""
        self.reason = self.reason or reason
        self._closed.set()

    def interrupt(self) -> None:
        """Send nothing more, and leave the remaining texts unasked."""
        self.interrupted_at = self.interrupted_at or time.monotonic()
        self._closed.set()

    def note_answer(self) -> None:
        self._answered_at = time.monotonic()
        self._fruitless = 0

    def note_failure(self, began: float, reason: str) -> None:
        """Close the line once several requests have failed for good with no answer to any other meanwhile."""
        if self._answered_at < began:
            self._fruitless += 1
            if self._fruitless >= self._most_fruitless:
                self.close(f"stopped after repeated failures ({reason})")
