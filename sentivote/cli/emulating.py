"""`sentivote emulate`."""

import argparse
import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from sentivote.cli.common import Commands, add_command, given_settings, print_summary
from sentivote.errors import InputError


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "emulate", "serve the cloud emulators on loopback", _emulate, ["options"])
    parser.add_argument("--port", type=int, default=0, help="the port (default: any free one)")
    parser.add_argument("--latency", metavar="SECONDS", type=float, default=0, help="the delay of each reply")
    parser.add_argument(
        "--faults", metavar="SHARE", type=float, default=0, help="the share of requests to fail"
    )


def _emulate(arguments: argparse.Namespace) -> None:
    emulator = _emulator(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with emulator, suppress(KeyboardInterrupt):
        environment = emulator.environment()
        if arguments.json:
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
    counts = {name: asdict(count) for name, count in emulator.counts().items()}
    print_summary(arguments, counts, _count_lines)


def _emulator(arguments: argparse.Namespace) -> Any:
    from sentivote.emulator import Conditions, Emulator
    from sentivote.emulator.protocols import PROTOCOLS
    from sentivote.settings import checked

    names = [protocol.name for protocol in PROTOCOLS]
    options = given_settings(arguments).get("options", {})
    if unknown := options.keys() - names:
        raise InputError(f"There is no emulator called '{min(unknown)}'. Choose from: {', '.join(names)}.")
    shared = {"latency": arguments.latency, "faults": arguments.faults}
    conditions = {
        name: checked(Conditions, shared | options.get(name, {}), f"the {name} emulator") for name in names
    }
    try:
        return Emulator(conditions, arguments.port, arguments.seed or 0)
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {arguments.port} cannot be used ({error}). Pass another --port.") from None


def _count_lines(counts: dict[str, Any]) -> Iterator[str]:
    for name, count in counts.items():
        yield (
            f"# {name}: {count['requests']:,} requests, {count['texts']:,} texts, "
            f"{count['over_limit']:,} over the rate limit, {sum(count['faults'].values()):,} faults, "
            f"${count['usd']:,.4f} of pretend money"
        )
