"""The Prefect API that flows report to: the user's own if one is set, or else an embedded server.

Prefect's own temporary server outlives a killed run, is started afresh by each Dask worker, and boots only
after the client's slow imports. This one ends with its parent, has one address, and boots beside them.
"""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    get_current_settings,
    temporary_settings,
)

from sentivote.errors import InputError, SentivoteError
from sentivote.loopback import bypass_proxies


def is_embedded() -> bool:
    url = get_current_settings().api.url
    return not url or (bool(_embedded_url.cache_info().currsize) and url == _embedded_url())


def warm_up() -> None:
    """Start the embedded server, if it will be needed, without waiting for it."""
    if is_embedded():
        _server_process()


@contextmanager
def prefect_api() -> Iterator[None]:
    """Run flows inside this."""
    bypass_proxies()
    if is_embedded():
        with temporary_settings({PREFECT_API_URL: _embedded_url(), PREFECT_API_AUTH_STRING: _password()}):
            yield
        return
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise InputError(
                f"No Prefect server answers at {client.api_url} ({error}). Start it, or unset "
                "PREFECT_API_URL to use the embedded one."
            )
    yield


@contextmanager
def scheduling_api(port: int) -> Iterator[str]:
    """The address of a server that schedules: the user's, or else a full one that lasts for the block."""
    if not is_embedded():
        with prefect_api():
            yield str(get_current_settings().api.url)
        return
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError):
        raise InputError(f"Port {port} cannot be used. Pass another --port.") from None
    with _start(str(port)) as process:  # leaving closes its input and waits for it
        url = _url_of(process)
        with temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: _password()}):
            yield url


def password_file() -> Path:
    """Where the password of our own servers is kept. Other accounts could otherwise start paid runs."""
    return get_current_settings().home / "sentivote-password"


@cache
def _password() -> str:
    file = password_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{file}.lock"):
            file.touch(0o600)
            if not file.read_text().strip():
                file.write_text(f"sentivote:{secrets.token_urlsafe(24)}\n")
            return file.read_text().strip()
    except OSError as error:
        raise _not_started(error) from None


@cache
def _server_process() -> "subprocess.Popen[str]":
    return _start()


@cache
def _embedded_url() -> str:
    try:
        return _url_of(_server_process())
    except SentivoteError:
        _server_process.cache_clear()
        raise


def _start(*arguments: str) -> "subprocess.Popen[str]":
    bypass_proxies()
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "sentivote.flows.embedded", *arguments],
        env=os.environ | {"PREFECT_SERVER_API_AUTH_STRING": _password()},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,  # Ctrl-C must leave it up to hear that the flow was interrupted
    )


def _url_of(process: "subprocess.Popen[str]") -> str:
    output, last_line = process.stdout, ""
    assert output is not None
    for line in output:
        if line.startswith("http://127.0.0.1:"):
            return line.strip()
        last_line = line.strip() or last_line
    raise _not_started(last_line)


def _not_started(cause: object) -> SentivoteError:
    return SentivoteError(
        f"Prefect's embedded server did not start ({cause}). Check that {get_current_settings().home} "
        "can be written to, or point PREFECT_HOME at an empty folder."
    )
