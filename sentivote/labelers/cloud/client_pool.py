"""A service's SDK clients, each used by one thread at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import LifoQueue
from typing import Any

from sentivote.labelers.cloud.errors import TimedOut


class ClientPool:
    """The first request goes alone, so that one request finds a bad key or a refused field."""

    def __init__(self, connect: Callable[[], Any], size: int) -> None:
        self._connect, self._lock = connect, threading.Lock()
        self._free: LifoQueue[Any] = LifoQueue()  # None is a client yet to be made
        self._free.put(None)
        self._held_back = size - 1

    @contextmanager
    def client(self) -> Iterator[Any]:
        client = self._free.get()
        try:
            if client is None:
                with self._lock:
                    client = self._connect()
            yield client
        except TimedOut:
            client = None  # it may still be reading
            raise
        finally:
            held_back, self._held_back = self._held_back, 0
            for free in [None] * held_back + [client]:
                self._free.put(free)
