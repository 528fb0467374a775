"""What can go wrong with a request, sorted by what to do about it.

A reason is built from a status and an error code. A server's own message can quote the review or the key,
so it is never kept.
"""

import re
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

LONGEST_RETRY_AFTER = 300  # seconds; a longer wait means that a quota is spent
_NEVER_CONNECTED = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)
_ADVICE = {
    401: "check its key",
    402: "check the account's balance",
    403: "check its key, permissions and quota",
    404: "check its endpoint and model",
}


class ServiceError(Exception):
    """A request, or one text in it, got no answer."""

    billed = False


class TransientError(ServiceError):
    """Sending it again may work, after `wait` seconds if the service named a time."""

    def __init__(self, reason: str, wait: float = 0.0, billed: bool = False) -> None:
        super().__init__(reason)
        self.wait = wait
        self.billed = billed


class TimedOut(TransientError):
    def __init__(self) -> None:
        super().__init__("timed out", billed=True)


class RequestChanged(ServiceError):
    """The adapter has learnt how to ask better: send again at once. This attempt was billed `units`."""

    def __init__(self, units: int = 0) -> None:
        super().__init__()
        self.units = units


class RateLimited(TransientError):
    """Over the service's rate limit."""


class RequestRefused(ServiceError):
    """Called invalid: the fault of one text, or of every request that we send."""

    untried = False  # no request with the same fields has been answered yet


class TextRefused(RequestRefused):
    """Called invalid for a reason that can only lie in a text."""


class FatalError(ServiceError):
    """No request will work until the user acts: a dead key, a spent quota, a wrong endpoint."""


def describe(status: int, code: object = None) -> str:
    """A status with the vendor's error code, if that is a plain name."""
    named = isinstance(code, str) and re.fullmatch(r"[A-Za-z][\w.:]{0,79}", code)
    return f"HTTP {status} {code}" if named else f"HTTP {status}"


def http_error(status: int, headers: Mapping[str, str], code: object = None) -> ServiceError:
    """The usual meaning of an error status."""
    reason = describe(status, code)
    if status == 429:
        return throttled(reason, headers)
    if status == 408 or status >= 500:
        return TransientError(reason, min(_retry_after(headers), LONGEST_RETRY_AFTER))
    if status in (400, 413, 422):
        return RequestRefused(reason)
    return FatalError(f"{reason}: {_ADVICE.get(status, 'check its endpoint')}")


def throttled(reason: str, headers: Mapping[str, str]) -> ServiceError:
    wait = _retry_after(headers)
    return quota_spent(reason) if wait > LONGEST_RETRY_AFTER else RateLimited(reason, wait)


def quota_spent(reason: str) -> FatalError:
    return FatalError(f"{reason}: its quota is spent")


def bad_key(reason: str) -> FatalError:
    return FatalError(f"{reason}: {_ADVICE[401]}")


def no_reply(error: BaseException) -> TransientError:
    """A time-out or a broken connection, taken to be billed unless the request cannot have arrived."""
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    if any(isinstance(cause, _NEVER_CONNECTED) for cause in causes):
        return TransientError("could not connect")
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return TimedOut()
    return TransientError("the connection dropped", billed=True)


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("x-amz-retry-after", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            return max(0.0, float(headers.get(name, "")) * seconds)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return 0.0
