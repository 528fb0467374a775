"""The HTTP server that all the emulated services share. It listens on 127.0.0.1 only."""

import base64
import json
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from sentivote.emulator.protocols import PROTOCOLS
from sentivote.emulator.service import Conditions, Counts, EmulatedService
from sentivote.emulator.wire import Request, Response

# The adapters know the emulator by this path. Served at no other, its votes cannot pass for real ones.
_BASE = "/sentivote-emulator"
_NOT_FOUND = Response(404, {"error": {"code": "NotFound", "message": "No emulated service has this path."}})


class Emulator(ThreadingHTTPServer):
    """Serves from a thread inside a `with` block. `conditions` are by service name; port 0 is any port."""

    request_queue_size = 1024

    def __init__(
        self, conditions: Mapping[str, Conditions] | None = None, port: int = 0, seed: int = 0
    ) -> None:
        self.services = {
            protocol.name: EmulatedService(
                protocol, (conditions or {}).get(protocol.name, Conditions()), seed
            )
            for protocol in PROTOCOLS
        }
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()

    def environment(self) -> dict[str, str]:
        """The variables that send every adapter here."""
        url = self.url + _BASE
        return {name: value for each in PROTOCOLS for name, value in each.environment(url).items()}

    def counts(self) -> dict[str, Counts]:
        return {name: service.counts for name, service in self.services.items()}


class _Handler(BaseHTTPRequestHandler):
    server: Emulator
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # headers and body leave in one packet

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client gave up or was killed
            super().handle()

    def finish(self) -> None:
        with suppress(ConnectionError):
            super().finish()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def do_GET(self) -> None:
        counts = {name: asdict(count) for name, count in self.server.counts().items()}
        self._write(Response(200, counts) if self.path.removeprefix(_BASE) == "/counts" else _NOT_FOUND)

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if response := self._respond(self.path.partition("?")[0], content):
            self._write(response)
        else:
            self.close_connection = True

    def _respond(self, path: str, content: bytes) -> Response | None:
        if path == f"{_BASE}/identity/token":
            return _iam_token()
        for service in self.server.services.values():
            if (_BASE + service.protocol.path).rstrip("/") == path.rstrip("/"):
                try:
                    return service.serve(Request(self.headers, json.loads(content), len(content)))
                except (ValueError, LookupError, TypeError, AttributeError):
                    return service.protocol.error("invalid")
        return _NOT_FOUND

    def _write(self, response: Response) -> None:
        content = json.dumps(response.body).encode()
        self.send_response_only(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if not response.drip:
            self.wfile.write(content)
            return
        for byte in content:
            self.wfile.write(bytes([byte]))
            self.wfile.flush()
            time.sleep(response.drip)


def _iam_token() -> Response:
    """What IBM's token host gives for any key: an unsigned JWT, good for an hour."""
    now = int(time.time())
    parts = ({"alg": "none"}, {"iat": now, "exp": now + 3600})
    token = "".join(
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts
    )
    return Response(200, {"access_token": token, "expires_in": 3600, "expiration": now + 3600})
