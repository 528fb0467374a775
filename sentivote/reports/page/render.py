"""Put the overview and the sections into one file that needs nothing else."""

from collections.abc import Sequence
from pathlib import PurePath

from jinja2 import Environment, PackageLoader, StrictUndefined

from sentivote import __version__
from sentivote.reports.page.blocks import Section
from sentivote.reports.page.overview import Overview
from sentivote.reports.wording import counted, excerpt, listed, percent
from sentivote.store.snapshot import Snapshot

_MOST_FILES_NAMED = 3


def render(snapshot: Snapshot, overview: Overview, sections: Sequence[Section], labels: Sequence[str]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, percent=percent, excerpt=excerpt, listed=listed)
    # Names alone: a report gets passed around, and a path tells of its maker's machine.
    files = [PurePath(file["path"]).name for file in snapshot.manifest["inputs"]]
    return environment.get_template("report.html").render(
        snapshot=snapshot,
        source=listed(files) if len(files) <= _MOST_FILES_NAMED else f"{len(files)} files",
        overview=overview,
        sections=sections,
        labels=labels,
        version=__version__,
    )
