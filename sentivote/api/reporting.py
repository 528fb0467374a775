"""`report`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from typing_extensions import TypedDict

from sentivote.api.verbs import verb, with_summary
from sentivote.engine.sample_error import sample_error
from sentivote.errors import InputError
from sentivote.reports.error_rate import LabelError, estimated_error
from sentivote.reports.page.changes import changes_section
from sentivote.reports.page.examples import examples_section
from sentivote.reports.page.gold import gold_section
from sentivote.reports.page.groups import group_by
from sentivote.reports.page.languages import languages_section
from sentivote.reports.page.overview import overview
from sentivote.reports.page.panel import labelers_section, stars_section
from sentivote.reports.page.render import render
from sentivote.reports.page.shares import label_shares, shares_section
from sentivote.reports.page.students import student_section
from sentivote.reviews import Source, read_gold
from sentivote.reviews.writing import check_writable, written_whole
from sentivote.sentiment import LABELS
from sentivote.settings import Settings
from sentivote.store.spending import spending_by_month
from sentivote.store.workspace import Workspace
from sentivote.summaries import LanguageFigures

_MOST_STUDENTS = 4


class ReportSummary(TypedDict):
    out: str
    snapshot: str
    rows: int
    status: dict[str, int]
    alpha: float | None
    cost_usd: float
    error: LabelError | None
    by_language: dict[str, LanguageFigures]
    verdict: list[str]


@verb
def report(
    snapshot: str | int | Path | None = None,
    *,
    out: str | Path,
    gold: Source | None = None,
    by: str | None = None,
    model: str | Path | Sequence[str | Path] | None = None,
    settings: Settings,
) -> pd.DataFrame:
    """Write a snapshot up as one HTML file, and return each label's share with its 95% interval.

    snapshot: a number or a folder; by default the workspace's latest.
    out: the .html file to write.
    gold: people's labels to evaluate against, as a file or a DataFrame.
    by: a column stored with `keep`. The result then has a row for each of its values, or each month.
    model: the folders of students to show; by default the latest four trained in the workspace.
    """
    out = Path(out).expanduser()
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is a web page, so end its name with .html.")
    check_writable(out, [gold])
    shown = Workspace(settings.workspace).snapshot(None if snapshot is None else str(snapshot))
    # A snapshot named by its folder may belong to another workspace than the current one.
    workspace, table = Workspace.of(shown), shown.table
    grouping = None if by is None else group_by(table, by)
    students = [
        student_section(Path(each)) for each in ([model] if isinstance(model, str | Path) else model or [])
    ]
    codes = None if gold is None else read_gold(gold, settings.encoding).match(shown.identities())
    with workspace.ledger(optional=True) as ledger:
        error = sample_error(shown, ledger) or estimated_error(shown)
        spent = sum(entry["usd"] for entry in spending_by_month(ledger) if not entry["emulated"])
        for path, _ in [] if students else ledger.models()[-_MOST_STUDENTS:]:
            with suppress(InputError):  # moved or deleted since
                students.append(student_section(Path(path)))

    run = shown.manifest["summary"]
    top, shares = overview(shown, error, spent), label_shares(table, grouping)
    classes = {code for voter in shown.voters for code in voter.classes}
    labels = [label for code, label in enumerate(LABELS) if code in classes or shares[label].any()]
    sections = [
        shares_section(shares, grouping, labels),
        languages_section(run.get("by_language", {})),
        changes_section(workspace, shown),
        labelers_section(shown),
        stars_section(table),
        examples_section(table, settings.seed),
        None if codes is None else gold_section(table, codes, settings.seed),
        *students,
    ]
    with written_whole(out) as draft:
        draft.write_text(render(shown, top, list(filter(None, sections)), labels), encoding="utf-8")
    summary = ReportSummary(
        out=str(out),
        snapshot=shown.name,
        rows=run["rows"],
        status=run["status"],
        alpha=run["alpha"],
        cost_usd=run["cost_usd"],
        error=error,
        by_language=run.get("by_language", {}),
        verdict=top.sentences(),
    )
    return with_summary(shares, summary)
