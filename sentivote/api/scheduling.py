"""`schedule`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from tzlocal import get_localzone_name

from sentivote.api.verbs import verb
from sentivote.errors import InputError
from sentivote.jobs.scheduling import Schedule
from sentivote.settings import Settings


@verb("schedule")
def schedule(
    path: str | Path,
    cron: str,
    *,
    timezone: str | None = None,
    out: str | Path | None = None,
    retrain: str | Path | None = None,
    port: int = 0,
    on_ready: Callable[[dict[str, Any]], None] | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Label a file or folder on a timetable until Ctrl-C. Returns a row a run, with `.attrs["summary"]`.

    path: a file or folder of reviews.
    cron: when to run, such as "0 2 * * *".
    timezone: the zone of those times; by default this machine's.
    out: a labels file, written anew by each run.
    retrain: a folder that gets a new model after each run that changed the labels.
    port: for the local Prefect server, which is started when PREFECT_API_URL is not set; 0 is any free one.
    on_ready: called with the summary once the schedule is served.
    """
    if not isinstance(path, str | Path):
        raise InputError("A schedule reads its reviews anew at each run. Pass a file or a folder.")
    chosen = settings
    from sentivote.flows.scheduling import serve_schedule, timetable

    timezone = timezone or get_localzone_name() or "UTC"
    times = timetable(cron, timezone)
    checked = Schedule.checked(Path(path).expanduser(), chosen, _path(out), _path(retrain))
    summary = checked.parameters() | {"cron": cron, "timezone": timezone, "first_run": checked.first_quote}

    def ready(deployment: str, server: str) -> None:
        summary.update(deployment=deployment, server=server)
        if on_ready:
            on_ready(summary)

    runs = serve_schedule(checked, times, port, ready)
    table = pd.DataFrame(runs, columns=["started", "seconds", "state", "message"])
    table.attrs["summary"] = summary | {"runs": runs}
    return table


def _path(name: str | Path | None) -> Path | None:
    return Path(name).expanduser() if name else None
