"""`schedule`."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import pandas as pd
from tzlocal import get_localzone_name

from sentivote.api.verbs import verb, with_summary
from sentivote.engine.inputs import read_inputs
from sentivote.engine.quoting import quote_of
from sentivote.engine.scheduling import Schedule, files_at
from sentivote.errors import InputError
from sentivote.settings import Settings
from sentivote.summaries import ScheduledRun, ScheduleSummary


@verb
def schedule(
    path: str | Path,
    cron: str,
    *,
    timezone: str | None = None,
    out: str | Path | None = None,
    retrain: str | Path | None = None,
    port: int = 0,
    on_ready: Callable[[ScheduleSummary], None] | None = None,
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
    from sentivote.flows.scheduling import FLOW_NAME, deployed, serve_until_stopped, timetable
    from sentivote.flows.server import is_embedded, password_file

    timezone = timezone or get_localzone_name() or "UTC"
    times = timetable(cron, timezone)
    checked = Schedule.checked(Path(path).expanduser(), settings, _path(out), _path(retrain))
    has_files = files_at(checked.path, checked.settings)
    first_run = quote_of(read_inputs(checked.path, checked.settings)) if has_files else None
    password = str(password_file()) if is_embedded() else None
    with deployed(checked, times, port) as (deployment, server):
        served = {"deployment": f"{FLOW_NAME}/{checked.name}", "server": server, "runs": []}
        timing = {"cron": cron, "timezone": timezone, "first_run": first_run}
        summary = cast(
            ScheduleSummary, {**checked.parameters(), **timing, **served, "password_file": password}
        )
        if on_ready:
            on_ready(summary)
        summary["runs"] = serve_until_stopped(deployment)
    return with_summary(pd.DataFrame(summary["runs"], columns=list(ScheduledRun.__annotations__)), summary)


def _path(name: str | Path | None) -> Path | None:
    return Path(name).expanduser() if name else None
