"""Holds requests to a rate as the service counts it: by when they arrive, not by when they leave."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from pyrate_limiter import InMemoryBucket, Rate, RateItem, StateBucket

SECONDS_IN = {"s": 1, "min": 60}
_SPARE_SECONDS = 0.03


class RateLimiter:
    """`rate` is written "600/min" or "150/s"."""

    def __init__(self, rate: str, sleep: Callable[[float], None]) -> None:
        count, _, period = rate.partition("/")
        requests, self.window = int(count), SECONDS_IN[period]
        limit = Rate(requests, round(1000 * (self.window + _SPARE_SECONDS)), burst=1 + requests // 30)
        # A minute's requests may go at once, so that a small run never waits. A second's are spaced evenly.
        self._bucket = InMemoryBucket([limit]) if period == "min" else StateBucket([limit])
        self._sleep = sleep
        self._lock = threading.Lock()
        self._left_in_first_window = requests
        self._ends: SimpleQueue[float] = SimpleQueue()
        self._quickest = math.inf

    @contextmanager
    def request(self) -> Iterator[None]:
        """Wait until one request may be sent; send it in the block."""
        began = None
        try:
            with self._lock:
                self._outwait_held_up_request()
                self._wait_for_bucket()
            began = time.monotonic()
            yield
        finally:
            ended = time.monotonic()
            if began is not None:
                self._quickest = min(self._quickest, ended - began)
            self._ends.put(ended)

    def _outwait_held_up_request(self) -> None:
        """A request that took longer than the quickest may have arrived that much later."""
        if self._left_in_first_window:
            self._left_in_first_window -= 1
            return
        latest_arrival = self._ends.get() - self._quickest
        self._sleep(max(0.0, latest_arrival + self.window + _SPARE_SECONDS - time.monotonic()))

    def _wait_for_bucket(self) -> None:
        bucket = self._bucket
        bucket.leak(bucket.now())
        while not bucket.put(request := RateItem("request", bucket.now())):
            self._sleep(bucket.waiting(request) / 1000)  # type: ignore[operator]
