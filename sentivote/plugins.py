"""Find a labeler, consensus method or student by name: ours, or one from an entry point."""

from collections.abc import Mapping
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from sentivote.errors import InputError


def find(kind: str, name: str, built_in: Mapping[str, str], group: str) -> Any:
    """Load the class for `name`. `built_in` maps names to "module:Class", so nothing loads unused."""
    if name in built_in:
        return EntryPoint(name, built_in[name], group).load()
    installed = entry_points(group=group)
    if name in installed.names:
        return installed[name].load()
    names = [*built_in, *sorted(installed.names)]
    hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, names, n=1))
    raise InputError(f"There is no {kind} called '{name}'.{hint} Choose from: {', '.join(names)}.")
