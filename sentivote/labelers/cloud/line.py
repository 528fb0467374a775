"""What all requests to one service share: its connections, its rate limit, and the switch that stops it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import LifoQueue
from typing import Any

from sentivote.labelers.cloud.pace import Pace

_MOST_FRUITLESS_REQUESTS = 10


class LineClosed(Exception):
    """The service was stopped, so nothing more is sent."""


class Line:
    """`connect` makes a client, which one thread uses at a time."""

    def __init__(self, connect: Callable[[], Any], rate: str, concurrency: int) -> None:
        self.pace = Pace(rate, self.sleep)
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
            with self.pace.request():
                self.sleep(0)
                yield client
        finally:
            held_back, self._held_back = self._held_back, 0
            for _ in range(held_back):
                self._clients.put(None)
            self._clients.put(client)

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
