"""The scheduled flow, and serving it as a Prefect deployment."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from prefect import flow, serve
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import (
    DeploymentFilter,
    DeploymentFilterName,
    FlowRunFilter,
    FlowRunFilterStartTime,
)
from prefect.client.schemas.sorting import FlowRunSort
from prefect.schedules import Cron
from prefect.types import DateTime
from prefect.types.entrypoint import EntrypointType

from sentivote.engine.scheduling import Schedule, check_layout, files_at, new_model_folder
from sentivote.errors import InputError, SentivoteError
from sentivote.flows.labeling import label_flow
from sentivote.flows.privacy import errors_without_texts
from sentivote.flows.server import scheduling_api
from sentivote.flows.students import train_flow
from sentivote.sentiment import Status
from sentivote.settings import Settings, checked
from sentivote.store.workspace import Workspace
from sentivote.summaries import LabelSummary, ScheduledRun

FLOW_NAME = "sentivote-scheduled"


@flow(name=FLOW_NAME, persist_result=False)
def scheduled_flow(
    path: str, settings: dict[str, Any], out: str | None = None, retrain: str | None = None
) -> LabelSummary | None:
    """Label what is new at `path`, then train a student into `retrain`. Fails if rows are left pending."""
    try:
        with errors_without_texts():
            return _label_and_retrain(Path(path), settings, out, Path(retrain) if retrain else None)
    except Exception as error:
        _report(f"failed: {error}")
        raise


def _label_and_retrain(
    path: Path, given: dict[str, Any], out: str | None, retrain: Path | None
) -> LabelSummary | None:
    settings = checked(Settings, given, "the flow")
    if not (files := files_at(path, settings)):
        _report(f"{path} holds no review file yet")
        return None
    check_layout(files, settings)
    summary = label_flow([str(path)], given, out)
    asked, name = sum(summary["asked"].values()), Path(summary["snapshot"]).name
    _report(
        f"snapshot {name}: {summary['rows']:,} rows, {asked:,} votes asked for, ${summary['cost_usd']:,.4f}"
    )
    if pending := summary["status"].get(Status.PENDING):
        reasons = "; ".join(
            f"{failure['labeler']}: {failure['reason']}" for failure in summary["failures"][:5]
        )
        raise SentivoteError(f"{pending:,} rows are pending ({reasons}). The next run asks again.")
    if retrain:
        snapshot = Workspace(settings.workspace).snapshot(name)
        if folder := new_model_folder(retrain, snapshot, settings):
            train_flow(str(snapshot.path), str(folder), given)
            _report(f"trained {folder}")
    return summary


def _report(event: str) -> None:
    sys.stderr.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {event}\n")


def timetable(cron: str, timezone: str) -> Any:
    try:
        ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise InputError(f"--timezone {timezone}: write a zone's name, such as Europe/Paris.") from None
    try:
        return Cron(cron, timezone=timezone)
    except ValueError:
        raise InputError(
            f"--cron '{cron}': write minute, hour, day, month and weekday, such as \"0 2 * * *\"."
        ) from None


@contextmanager
def deployed(schedule: Schedule, times: Any, port: int) -> Iterator[tuple[Any, str]]:
    """The schedule's deployment, ready to serve, and the address of its server."""
    with schedule.served_once(), scheduling_api(port) as url:
        deployment: Any = scheduled_flow.to_deployment(
            schedule.name,
            schedule=times,
            parameters=schedule.parameters(),
            concurrency_limit=1,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        _free_slot(deployment.apply())
        yield deployment, url


def serve_until_stopped(deployment: Any) -> list[ScheduledRun]:
    """Until Ctrl-C or SIGTERM. Returns the latest runs."""
    began = DateTime.now(UTC)
    serve(deployment, limit=1, print_starting_message=False)
    with get_client(sync_client=True) as client:
        newest_first = client.read_flow_runs(
            deployment_filter=DeploymentFilter(name=DeploymentFilterName(any_=[deployment.name])),
            flow_run_filter=FlowRunFilter(start_time=FlowRunFilterStartTime(after_=began, is_null_=False)),
            sort=FlowRunSort.START_TIME_DESC,
        )
    return [
        ScheduledRun(
            started=run.start_time.isoformat(timespec="seconds") if run.start_time else None,
            seconds=round(run.total_run_time.total_seconds(), 1),
            state=run.state_name,
            message=run.state.message if run.state else None,
        )
        for run in reversed(newest_first)
    ]


def _free_slot(deployment: UUID) -> None:
    """A run killed together with its server would hold the deployment's one slot for ever."""
    with get_client(sync_client=True) as client:
        limit = client.read_deployment(deployment).global_concurrency_limit
        assert limit is not None
        client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))
