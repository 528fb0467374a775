"""Servers on this machine are reached directly. A proxy could not find them, and would see the reviews."""

import os
from urllib.request import getproxies

_HOSTS = ("127.0.0.1", "localhost", "::1")


def bypass_proxies() -> None:
    """Add this machine to NO_PROXY, the one switch that every HTTP client and child process obeys."""
    proxies = getproxies()
    exempt = [host.strip() for host in proxies.pop("no", "").split(",") if host.strip()]
    if not proxies or exempt == ["*"]:
        return
    for scheme, url in proxies.items():  # with NO_PROXY set, Python no longer reads the system's proxies
        os.environ.setdefault(f"{scheme}_proxy", url)
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(dict.fromkeys([*exempt, *_HOSTS]))
