"""Catches a misspelt name in `--set NAME.KEY=VALUE`, which would otherwise be ignored."""

from importlib.metadata import entry_points

from sentivote import consensus, labelers, trainers
from sentivote.errors import InputError
from sentivote.settings import Settings

_GROUPS = ("sentivote.labelers", "sentivote.consensus", "sentivote.students")


def check_option_names(settings: Settings) -> None:
    known = {*labelers.BUILT_IN, *consensus.BUILT_IN, *trainers.BUILT_IN}
    for owner in settings.options:
        name = owner.partition(":")[0]
        if name not in known and not any(entry_points(group=group, name=name) for group in _GROUPS):
            raise InputError(
                f"There are settings for '{owner}', but no labeler, consensus method or student has "
                "that name. Check --set and sentivote.toml."
            )
