"""`report`: gather a snapshot, the one before it, gold and students, and write the page."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from sentivote.errors import InputError
from sentivote.files import damaged, published, read_manifest
from sentivote.jobs.measuring import sample_error
from sentivote.reports.error_rate import estimated_error
from sentivote.reports.page.blocks import Section
from sentivote.reports.page.changes import changes_section
from sentivote.reports.page.examples import examples_section
from sentivote.reports.page.gold import gold_section
from sentivote.reports.page.groups import group_by
from sentivote.reports.page.panel import labelers_section, stars_section
from sentivote.reports.page.render import render
from sentivote.reports.page.shares import label_shares, shares_section
from sentivote.reports.page.students import student_section
from sentivote.reports.page.verdict import overview
from sentivote.reviews import Source, read_gold
from sentivote.reviews.writing import check_writable
from sentivote.sentiment import LABELS
from sentivote.settings import Settings
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot
from sentivote.store.spending import spending_by_month
from sentivote.store.workspace import Workspace
from sentivote.trainers.model import FORMAT_VERSION as MODEL_FORMAT

_MOST_STUDENTS = 4


def write_report(
    name: str | None,
    out: Path,
    gold: Source | None,
    by: str | None,
    models: Sequence[Path],
    settings: Settings,
) -> pd.DataFrame:
    """The label shares, with the summary in `attrs`."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the report is a web page, so end its name with .html.")
    check_writable(out, [gold])
    snapshot = Workspace(settings.workspace).snapshot(name)
    # A snapshot named by its folder may belong to another workspace than the current one.
    workspace = Workspace(snapshot.path.resolve().parent.parent)
    table = snapshot.table
    if by in ("id", "text"):
        raise InputError(f"--by {by} would list the reviews one by one. Name a column stored with --keep.")
    grouping = None if by is None else group_by(table, by)
    students = [_student(folder) for folder in models]
    evaluation = None
    if gold is not None:
        codes = read_gold(gold, settings.encoding).match(table["id"], table["_key"])
        evaluation = gold_section(table, codes, settings.seed)
    with workspace.ledger() as ledger:
        error = sample_error(snapshot, ledger) or estimated_error(snapshot)
        spent = sum(entry["usd"] for entry in spending_by_month(ledger) if not entry["emulated"])
        students = students or _latest_students(ledger)

    verdict, shares = overview(snapshot, error, spent), label_shares(table, grouping)
    classes = {code for voter in snapshot.voters for code in voter.classes}
    labels = [label for code, label in enumerate(LABELS) if code in classes or shares[label].any()]
    sections = [
        shares_section(shares, grouping, labels),
        _changes(workspace, snapshot),
        labelers_section(snapshot),
        stars_section(table),
        examples_section(table, [voter.name for voter in snapshot.voters], settings.seed),
        evaluation,
        *students,
    ]
    with published(out) as draft:
        draft.write_text(render(snapshot, verdict, list(filter(None, sections)), labels), encoding="utf-8")
    shares.attrs["summary"] = {
        "out": str(out),
        "snapshot": snapshot.name,
        **{key: snapshot.manifest["summary"][key] for key in ("rows", "status", "alpha", "cost_usd")},
        "error": error,
        "verdict": [
            *verdict.warnings,
            f"{verdict.headline}.",
            *(f"{finding.name}: {finding.figure}. {finding.sentence}" for finding in verdict.findings),
        ],
    }
    return shares


def _changes(workspace: Workspace, snapshot: Snapshot) -> Section | None:
    try:
        previous = workspace.previous(snapshot)
        return changes_section(previous, snapshot) if previous else None
    except InputError as damage:
        return Section("Changes", "What moved", [f"The previous snapshot could not be compared. {damage}"])


def _student(folder: Path) -> Section:
    manifest = read_manifest(folder, "model", MODEL_FORMAT)
    try:
        return student_section(folder.resolve().name, manifest)
    except (KeyError, TypeError) as error:
        raise damaged("model", folder, "its manifest is incomplete") from error


def _latest_students(ledger: Ledger) -> list[Section]:
    students = []
    for path, _ in ledger.models()[-_MOST_STUDENTS:]:
        with suppress(InputError):  # moved or deleted since
            students.append(_student(Path(path)))
    return students
