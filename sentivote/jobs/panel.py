"""The labelers of a run."""

from sentivote.errors import InputError
from sentivote.labelers import make_labeler
from sentivote.labelers.base import Labeler
from sentivote.settings import Settings

Panel = dict[str, Labeler]


def make_panel(settings: Settings) -> Panel:
    """The labelers by the names that the user gave them, less those of `without`."""
    specs = settings.labelers
    panel = {spec: make_labeler(spec, settings.options, settings.full_precision) for spec in specs}
    if len({labeler.fingerprint for labeler in panel.values()}) < len(specs):
        raise InputError(f"--labelers names one labeler twice: {', '.join(specs)}. Give each once.")
    for name in set(settings.without) - names_of(panel):
        raise InputError(f"--without {name}: it is not on the panel, which is {', '.join(specs)}.")
    panel = {
        spec: labeler
        for spec, labeler in panel.items()
        if not {spec, labeler.voter.name} & set(settings.without)
    }
    if not panel:
        raise InputError("--without leaves no labeler on the panel. Keep at least one.")
    return panel


def names_of(panel: Panel) -> set[str]:
    """An emulated labeler answers to two names."""
    return {*panel, *(labeler.voter.name for labeler in panel.values())}
