"""The command line: arguments and printing only. Nothing heavy is imported until a command runs."""

import argparse
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module

from sentivote import __version__
from sentivote.errors import InputError, SentivoteError, full_message

_COMMAND_MODULES = (
    "labeling",
    "scheduling",
    "fusing",
    "students",
    "evaluating",
    "reporting",
    "reviewing",
    "workspace",
    "emulating",
)
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="sentivote", description="Sentiment labels by vote, and small models trained on them."
    )
    parser.add_argument("--version", action="version", version=f"sentivote {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _COMMAND_MODULES:
        import_module(f"sentivote.cli.{name}").add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.run(arguments) or 0)
    except (SentivoteError, OSError, sqlite3.OperationalError) as error:
        print(f"sentivote: {full_message(error)}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        print("sentivote: interrupted. Run the same command to go on.", file=sys.stderr)
        return INTERRUPTED
