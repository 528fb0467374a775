"""Options and printing that several commands share."""

import argparse
import json
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from sentivote.errors import InputError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

# Every default is None, so that a setting left out falls to sentivote.toml.
_SETTING_FLAGS: dict[str, dict[str, Any]] = {
    "workspace": {"metavar": "DIR", "help": "where votes and snapshots are kept (default .sentivote)"},
    "seed": {"type": int, "help": "seed of every random choice (default 0)"},
    "text": {"metavar": "COL", "action": "append", "help": "the text column; repeat it for title and body"},
    "rating": {"metavar": "COL", "help": "the rating column, or 'none'"},
    "id": {"metavar": "COL", "help": "the id column, or 'none' to number the rows"},
    "scale": {"metavar": "LOW-HIGH", "help": "the rating scale, such as 1-10"},
    "encoding": {"help": "the file's encoding, such as cp1252"},
    "language": {"metavar": "CODE", "help": "the language of every review, such as en"},
    "keep": {"metavar": "COL", "action": "append", "help": "a column to store in the snapshot; repeatable"},
    "labelers": {"metavar": "A,B", "action": "append", "help": "the panel (default: an offline one)"},
    "without": {"metavar": "LABELER", "action": "append", "help": "settle the rows without this labeler"},
    "consensus": {"metavar": "NAME", "help": "learned (default), majority, or a SentiFuse method"},
    "gold": {"metavar": "FILE", "help": "people's labels: id and gold"},
    "max_error": {"metavar": "SHARE", "type": float, "help": "keep as many rows as this error allows"},
    "budget": {"metavar": "USD", "type": float, "help": "the most this run may spend"},
    "monthly_budget": {"metavar": "USD", "type": float, "help": "the most to spend in a calendar month"},
    "ask_all": {"action": "store_true", "help": "ask every labeler about every text"},
    "tolerance": {
        "metavar": "SHARE",
        "type": float,
        "help": "share of labels that may differ from those of --ask-all (default 0.02)",
    },
    "full_precision": {"action": "store_true", "help": "run transformers in float32"},
    "dask": {"metavar": "ADDRESS", "help": "a Dask scheduler to run local models on"},
    "student": {"metavar": "NAME", "help": "the kind of model to train"},
    "options": {
        "metavar": "NAME.KEY=VALUE",
        "action": "append",
        "help": "a setting of one labeler, method or student, such as vader.positive=0.3; repeatable",
    },
}
READING = ("text", "rating", "id", "scale", "encoding")


def add_command(
    commands: Commands,
    name: str,
    description: str,
    run: Callable[[argparse.Namespace], int | None],
    settings: Iterable[str] = (),
) -> argparse.ArgumentParser:
    """Add a command with `--json` and the flags of the named settings."""
    parser = commands.add_parser(name, help=description, description=description, allow_abbrev=False)
    parser.set_defaults(run=run)
    for setting in dict.fromkeys((*settings, "workspace", "seed")):
        flag = "--set" if setting == "options" else "--" + setting.replace("_", "-")
        parser.add_argument(flag, dest=setting, default=None, **_SETTING_FLAGS[setting])
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    return parser


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The settings on the command line, as keywords for the Python verbs."""
    given = {name: value for name, value in vars(arguments).items() if name in _SETTING_FLAGS}
    if given.get("options"):
        given["options"] = _nested(given["options"])
    return {name: value for name, value in given.items() if value is not None}


def _nested(assignments: list[str]) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        owner, _, key = target.rpartition(".")
        if not (owner and equals):
            raise InputError(f"--set {assignment}: write it as NAME.KEY=VALUE, such as vader.positive=0.3.")
        options.setdefault(owner, {})[key.replace("-", "_")] = value
    return options


def print_summary(
    arguments: argparse.Namespace, summary: dict[str, Any], lines: Callable[[dict[str, Any]], Iterable[str]]
) -> None:
    """Print `summary` as JSON if that was asked for, or else as its `lines`."""
    print(json.dumps(summary, indent=1, allow_nan=False) if arguments.json else "\n".join(lines(summary)))
