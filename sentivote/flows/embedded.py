"""The embedded Prefect server's process. Prints its address when ready; ends when its input is closed.

Given a port, it is a full server, with the scheduler and the web pages.
"""

import asyncio
import os
import socket
import sys

import uvicorn
from filelock import FileLock
from prefect.settings import (
    PREFECT_SERVER_CORS_ALLOWED_ORIGINS,
    PREFECT_UI_API_URL,
    PREFECT_UI_ENABLED,
    get_current_settings,
    temporary_settings,
)


async def serve(listener: socket.socket, url: str, full: bool) -> None:
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not full, final=True)
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=5)
    )
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    # Two servers setting up one new database would break it.
    with FileLock(home / "sentivote.lock"):
        serving = asyncio.create_task(server.serve([listener]))
        while not (server.started or serving.done()):
            await asyncio.sleep(0.02)
    if server.started:
        print(url, flush=True)  # noqa: T201
        # Nobody reads the pipe from here on, and a full one would block the server.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        await asyncio.to_thread(sys.stdin.read)
        server.should_exit = True
    await serving


def main(port: int | None) -> None:
    listener = socket.create_server(("127.0.0.1", port or 0))
    # asyncio sets this only on sockets that it made itself; without it each reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    url, full = f"{origin}/api", port is not None
    # By default Prefect lets any page open in the user's browser call its API.
    with temporary_settings(
        {PREFECT_UI_ENABLED: full, PREFECT_UI_API_URL: url, PREFECT_SERVER_CORS_ALLOWED_ORIGINS: origin}
    ):
        asyncio.run(serve(listener, url, full))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
