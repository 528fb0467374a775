"""The top of the report, in plain words: what is kept, how good it is, its cost, and what to do next."""

from dataclasses import dataclass

from sentivote.reports.error_rate import LabelError, describe_error
from sentivote.reports.readiness import too_few, too_wrong
from sentivote.reports.wording import MISSING, counted, decimal, listed, percent
from sentivote.sentiment import Status
from sentivote.store.snapshot import Snapshot
from sentivote.summaries import Agreement
from sentivote.votes import simulated_note

_HIGH_ERROR, _FEW_KEPT = 0.1, 0.7


@dataclass(frozen=True)
class Finding:
    name: str
    figure: str
    sentence: str


@dataclass(frozen=True)
class Step:
    reason: str
    command: str


@dataclass(frozen=True)
class Overview:
    headline: str
    warnings: list[str]
    findings: list[Finding]
    steps: list[Step]

    def sentences(self) -> list[str]:
        findings = (f"{finding.name}: {finding.figure}. {finding.sentence}" for finding in self.findings)
        return [*self.warnings, f"{self.headline}.", *findings]


def overview(snapshot: Snapshot, error: LabelError | None, spent_usd: float) -> Overview:
    """`error` comes from `error_rate`; `spent_usd` is all that the workspace has paid to real services."""
    counts = snapshot.table["status"].value_counts().to_dict()
    rows, kept = len(snapshot.table), counts.get(Status.KEPT, 0)
    return Overview(
        f"{kept:,} of {counted(rows, 'row')} {'is' if kept == 1 else 'are'} kept",
        _warnings(snapshot, counts),
        [
            _kept(counts, rows),
            _agreement(snapshot.manifest["summary"]["agreement"]),
            _error(error),
            _cost(snapshot, spent_usd),
        ],
        _steps(snapshot, counts, error),
    )


def _warnings(snapshot: Snapshot, counts: dict[str, int]) -> list[str]:
    warnings = simulated_note(snapshot.manifest["summary"]["simulated"])
    if pending := counts.get(Status.PENDING):
        warnings.append(
            f"Unfinished: {counted(pending, 'row')} pending, left out of the shares and the error."
        )
    return warnings


def _kept(counts: dict[str, int], rows: int) -> Finding:
    others = [f"{rows:,} {status}" for status, rows in counts.items() if status != Status.KEPT]
    sentence = f"Not kept: {listed(others)}." if others else "Every row is kept."
    return Finding("Kept", percent(counts.get(Status.KEPT, 0) / max(rows, 1)), sentence)


def _agreement(agreement: Agreement) -> Finding:
    if agreement["alpha"] is None:
        return Finding("Agreement", MISSING, f"Krippendorff’s alpha is undefined: {agreement['reason']}.")
    label, share = max(agreement["shares"].items(), key=lambda entry: entry[1])
    sentence = (
        f"{str(agreement['band']).title()}, by Krippendorff’s alpha. Two votes on a review match "
        f"{percent(agreement['raw'])} of the time, and {percent(share)} of all votes are {label}."
    )
    return Finding("Agreement", decimal(agreement["alpha"]), sentence)


def _leading(error: LabelError) -> float:
    return (error["kept"] or error["all"])["rate"]


def _error(error: LabelError | None) -> Finding:
    if error is None:
        return Finding("Likely error", MISSING, describe_error(error))
    name = "Measured error" if error["source"] == "sample" else "Likely error"
    return Finding(name, percent(_leading(error)), describe_error(error))


def _cost(snapshot: Snapshot, spent_usd: float) -> Finding:
    run = snapshot.manifest["summary"]
    if not any(labeler["remote"] for labeler in snapshot.manifest["labelers"]):
        return Finding("Cost", "$0", "Every labeler ran on your own machines.")
    prices = "Nothing was paid for simulated votes." if run["simulated"] else "At list prices."
    sentence = f"For the votes that this run had to buy. {prices} All runs so far paid {_dollars(spent_usd)}."
    return Finding("Cost", _dollars(run["cost_usd"]), sentence)


def _dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def _steps(snapshot: Snapshot, counts: dict[str, int], error: LabelError | None) -> list[Step]:
    kept = counts.get(Status.KEPT, 0)
    with_text = len(snapshot.table) - counts.get(Status.NO_TEXT, 0) - counts.get(Status.PENDING, 0)
    sheet = "sentivote review export sheet.xlsx"
    steps = []
    if Status.PENDING in counts:
        steps.append(Step("Finish the pending rows.", "sentivote retry"))
    if snapshot.manifest["summary"]["simulated"]:
        steps.append(Step("Label with real labelers before you rely on any of this.", "sentivote label FILE"))
        return steps
    wrong = too_wrong(error)
    if wrong or kept < _FEW_KEPT * with_text:
        reason = wrong or "Many rows are not kept."
        steps.append(Step(f"{reason} Try a stronger panel.", "sentivote label FILE --labelers A,B,C"))
    if error is None or error["source"] != "sample":
        steps.append(Step("Measure the error and mend the most doubtful labels, in about an hour.", sheet))
    elif _leading(error) > _HIGH_ERROR:
        steps.append(Step("The error is high: correct another round of doubtful rows.", sheet))
    if Status.PENDING in counts:
        return steps
    if few := too_few(snapshot.table):
        steps.append(Step(f"{few} Label more reviews.", "sentivote label FILE"))
    elif error and error["kept"] and not wrong:  # an error that is not known is measured first
        steps.append(Step("Train a model of your own on the kept rows.", "sentivote train --out model"))
    return steps
