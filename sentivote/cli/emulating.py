"""`sentivote emulate`."""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from sentivote.cli.commands import Command, argument
from sentivote.errors import InputError


def _emulate(as_json: bool, **given: Any) -> Any:
    emulator = _emulator(**given)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with emulator, suppress(KeyboardInterrupt):
        environment = emulator.environment()
        if as_json:
            print(json.dumps({"url": emulator.url, "environment": environment}), flush=True)
        else:
            print("\n".join(f"export {name}={value}" for name, value in environment.items()), flush=True)
        print(
            f"Emulating at {emulator.url}; its counts are at /counts. Export the variables above where you "
            "run sentivote. Ctrl-C stops it.",
            file=sys.stderr,
        )
        while True:
            time.sleep(3600)
    return {name: asdict(count) for name, count in emulator.counts().items()}


def _emulator(port: int = 0, latency: float = 0, faults: float = 0, options: Any = None, **given: Any) -> Any:
    from sentivote.emulator import Conditions, Emulator
    from sentivote.emulator.protocols import PROTOCOLS
    from sentivote.settings import Settings, checked

    names = [protocol.name for protocol in PROTOCOLS]
    options = options or {}
    if unknown := options.keys() - names:
        raise InputError(f"There is no emulator called '{min(unknown)}'. Choose from: {', '.join(names)}.")
    shared = {"latency": latency, "faults": faults}
    conditions = {
        name: checked(Conditions, shared | options.get(name, {}), f"the {name} emulator") for name in names
    }
    try:
        return Emulator(conditions, port, checked(Settings, given, "sentivote").seed)
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used ({error}). Pass another --port.") from None


@Command(
    "emulate",
    "serve the cloud emulators on loopback",
    argument("--port", "N", "the port (default: any free one)", type=int),
    argument("--latency", "SECONDS", "the delay of each reply", type=float),
    argument("--faults", "SHARE", "the share of requests to fail", type=float),
    run=_emulate,
)
def _count_lines(counts: dict[str, Any]) -> Iterator[str]:
    for name, count in counts.items():
        yield (
            f"# {name}: {count['requests']:,} requests, {count['texts']:,} texts, "
            f"{count['over_limit']:,} over the rate limit, {sum(count['faults'].values()):,} faults, "
            f"${count['usd']:,.4f} of pretend money"
        )
