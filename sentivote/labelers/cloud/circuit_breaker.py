"""The switch that stops all requests to one service."""

import threading
import time


class ServiceStopped(Exception):
    """Nothing more is sent."""


class CircuitBreaker:
    def __init__(self, most_failures: int) -> None:
        self.reason: str | None = None  # why it stopped, unless it was interrupted
        self.interrupted_at: float | None = None
        self._stopped = threading.Event()
        self._answered_at = 0.0
        self._failures, self._most_failures = 0, most_failures

    def sleep(self, seconds: float) -> None:
        """Wait, but raise ServiceStopped as soon as the service is stopped."""
        if self._stopped.wait(seconds):
            raise ServiceStopped

    def stop(self, reason: str) -> None:
        """Send nothing more. The first reason given becomes the failure of every text left."""
        self.reason = self.reason or reason
        self._stopped.set()

    def interrupt(self) -> None:
        """Send nothing more, and leave the remaining texts unasked."""
        self.interrupted_at = self.interrupted_at or time.monotonic()
        self._stopped.set()

    def note_answer(self) -> None:
        self._answered_at, self._failures = time.monotonic(), 0

    def note_failure(self, began: float, reason: str) -> None:
        """Stop once several requests have failed for good with no answer to any other meanwhile."""
        if self._answered_at < began:
            self._failures += 1
            if self._failures >= self._most_failures:
                self.stop(f"stopped after repeated failures ({reason})")
