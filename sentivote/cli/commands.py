"""A command: a verb's arguments and options as the command line spells them, and its summary in words."""

import argparse
import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import sentivote
from sentivote.errors import InputError
from sentivote.options import default_of, options_of

Lines = TypeVar("Lines", bound=Callable[[Any], Iterable[str]])
Argument = tuple[str, dict[str, Any]]

INCOMPLETE = 3


def argument(name: str, metavar: str, help: str, **keywords: Any) -> Argument:
    """A parameter of the verb's own, as `name` or `--name`. The keywords are argparse's."""
    return name, {"metavar": metavar, "help": help, **keywords}


class Command:
    """Declares a command, as a decorator of the function that puts its summary in words.

    `run` stands in for the verb: it gets whether `--json` was given, then the keywords, and returns the
    summary. `incomplete` says from the summary whether work remains, which gives exit status 3. The
    `callbacks` go to the verb.
    """

    def __init__(
        self,
        name: str,
        help: str,
        *arguments: Argument,
        run: Callable[..., Any] | None = None,
        incomplete: Callable[[Any], object] | None = None,
        **callbacks: Callable[[Any], object],
    ) -> None:
        self.name, self.verb, self.help, self._arguments = name, name.replace(" ", "_"), help, arguments
        self._run, self._incomplete, self._callbacks = run, incomplete, callbacks

    def __call__(self, lines: Lines) -> Lines:
        self._lines: Callable[[Any], Iterable[str]] = lines
        COMMANDS.append(self)
        return lines

    def add_flags(self, parser: argparse.ArgumentParser) -> None:
        for name, keywords in self._arguments:
            parser.add_argument(name, **keywords)
        for option in options_of(self.verb):
            usage, default = option.metadata, default_of(option)
            keywords = {"action": "store_true"} if default is False else {"metavar": usage["metavar"]}
            if isinstance(default, tuple | dict):
                keywords["action"] = "append"
            described = usage["help"]
            if usage["choices"]:
                described += f": {', '.join(usage['choices'].names())}"
            if default or type(default) is int:
                described += f" (default: {', '.join(default) if isinstance(default, tuple) else default})"
            flag = usage["flag"] or "--" + option.name.replace("_", "-")
            # None, so that an option that is left out falls to sentivote.toml.
            parser.add_argument(flag, dest=option.name, default=None, help=described, **keywords)
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def execute(self, given: dict[str, Any]) -> int:
        """Run the verb and print its summary. Returns the exit status."""
        given = {name: value for name, value in given.items() if value is not None}
        as_json = given.pop("json")
        if "options" in given:
            given["options"] = nested_options(given["options"])
        if self._run:
            summary = self._run(as_json, **given)
        else:
            summary = getattr(sentivote, self.verb)(**given, **self._callbacks).attrs["summary"]
        print(json.dumps(summary, indent=1, allow_nan=False) if as_json else "\n".join(self._lines(summary)))
        return INCOMPLETE if self._incomplete and self._incomplete(summary) else 0


COMMANDS: list[Command] = []


def nested_options(assignments: list[str]) -> dict[str, dict[str, str]]:
    options: dict[str, dict[str, str]] = {}
    for assignment in assignments:
        target, equals, value = assignment.partition("=")
        owner, _, key = target.rpartition(".")
        if not (owner and equals):
            raise InputError(f"--set {assignment}: write it as NAME.KEY=VALUE, such as vader.positive=0.3.")
        options.setdefault(owner, {})[key.replace("-", "_")] = value
    return options
