"""The command line: arguments and printing only. Nothing heavy is imported until a command runs."""

import argparse
import io
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module
from textwrap import fill

from sentivote import __version__
from sentivote.cli.commands import COMMANDS
from sentivote.errors import InputError, SentivoteError, full_message
from sentivote.plugins import LABELERS, METHODS, STUDENTS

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
_GROUPS = {"review": "correct and measure the labels in a spreadsheet"}


def _parser() -> argparse.ArgumentParser:
    for name in _COMMAND_MODULES:
        import_module(f"sentivote.cli.{name}")
    listed = (f"{kind.kind}s: {', '.join(kind.names())}" for kind in (LABELERS, METHODS, STUDENTS))
    parser = argparse.ArgumentParser(
        prog="sentivote",
        description="Sentiment labels by vote, and small models trained on them.",
        epilog="\n".join(fill(names, 78, subsequent_indent="  ", break_on_hyphens=False) for names in listed),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"sentivote {__version__}")
    groups = {"": parser.add_subparsers(title="commands", metavar="COMMAND", required=True)}
    for command in COMMANDS:
        group, _, name = command.name.rpartition(" ")
        if group not in groups:
            steps = groups[""].add_parser(group, help=_GROUPS[group], description=_GROUPS[group])
            groups[group] = steps.add_subparsers(title="steps", metavar="STEP", required=True)
        own = groups[group].add_parser(name, help=command.help, description=command.help, allow_abbrev=False)
        own.set_defaults(command=command)
        command.add_flags(own)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the reviews' script
    given = vars(_parser().parse_args(argv))
    try:
        return int(given.pop("command").execute(given))
    except (SentivoteError, OSError, sqlite3.OperationalError) as error:
        print(f"sentivote: {full_message(error)}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        print("sentivote: interrupted. Run the same command to go on.", file=sys.stderr)
        return INTERRUPTED
