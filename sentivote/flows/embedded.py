"""The embedded Prefect server's process. Prints its address when ready; ends when its input is closed."""

import asyncio
import os
import socket
import sys

import uvicorn
from filelock import FileLock
from prefect.settings import PREFECT_UI_ENABLED, get_current_settings, temporary_settings


async def serve() -> None:
    from prefect.server.api.server import create_app

    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(
        uvicorn.Config(create_app(ephemeral=True, final=True), log_level="error", lifespan="on")
    )
    home = get_current_settings().home
    home.mkdir(parents=True, exist_ok=True)
    # Two servers setting up one new database would break it.
    with FileLock(home / "sentivote.lock"):
        serving = asyncio.create_task(server.serve([listener]))
        while not (server.started or serving.done()):
            await asyncio.sleep(0.02)
    if server.started:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/api", flush=True)  # noqa: T201
        # Nobody reads the pipe from here on, and a full one would block the server.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        await asyncio.to_thread(sys.stdin.read)
        server.should_exit = True
    await serving


if __name__ == "__main__":
    with temporary_settings({PREFECT_UI_ENABLED: False}):
        asyncio.run(serve())
