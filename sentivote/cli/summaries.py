"""The summaries of labeling runs and quotes, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from sentivote.cli.layout import describe_layout


def dollars(usd: float) -> str:
    return f"${usd:,.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def counts(by_name: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in by_name.items())


def line(topic: str, text: str) -> str:
    return f"{topic:<11}{text}"


def agreement_line(agreement: dict[str, Any]) -> str:
    alpha = agreement["alpha"]
    parts = [
        f"alpha undefined ({agreement['reason']})"
        if alpha is None
        else f"alpha {alpha:.3f} ({agreement['band']})"
    ]
    if agreement["raw"] is not None:
        shares = ", ".join(f"{share:.0%} {label}" for label, share in agreement["shares"].items())
        parts.append(f"raw {agreement['raw']:.1%} on {agreement['rows']:,} reviews; votes {shares}")
    return line("Agreement", "; ".join(parts))


def failure_lines(failures: list[dict[str, Any]]) -> Iterator[str]:
    for failure in failures:
        yield line("Failed", f"{failure['labeler']}, {failure['texts']:,} texts: {failure['reason']}")


def label_lines(summary: dict[str, Any]) -> Iterator[str]:
    if summary.get("retried") == 0:
        yield "Nothing had failed. The latest snapshot:"
    yield line("Read", f"{summary['rows']:,} rows, {summary['texts']:,} distinct texts")
    yield line("", describe_layout(summary["layout"]))
    yield line("Labels", f"{counts(summary['labels'])} (by {summary['consensus']})")
    yield line("Status", counts(summary["status"]))
    yield agreement_line(summary["agreement"])
    yield line("Asked", counts(summary["asked"]))
    if summary["other_language"]:
        yield line(
            "Language",
            f"rows in a language that the labeler does not know: {counts(summary['other_language'])}",
        )
    if summary["cut"]:
        yield line("Cut", f"texts over the labeler's limit: {counts(summary['cut'])}")
    if summary["audit"]:
        yield line("Audit", _audit(summary["audit"]))
    yield from _money_lines(summary)
    if (changed := summary["changed"]) and changed["of"]:
        yield line(
            "Changed",
            f"{changed['rows']:,} of the {changed['of']:,} labels also in snapshot {changed['since']}",
        )
    if summary["simulated"]:
        yield line("Note", f"These votes come from no real service: {', '.join(summary['simulated'])}.")
    yield from (line("Note", note) for note in summary["notes"])
    yield from failure_lines(summary["failures"])
    yield line("Snapshot", summary["snapshot"])
    if summary["out"]:
        yield line("Wrote", summary["out"])
    if pending := summary["status"].get("pending", 0) + summary.get("pending_in_other_runs", 0):
        yield f"{pending:,} rows are pending. Run 'sentivote retry', or 'retry --without LABELER'."


def _audit(audit: dict[str, Any]) -> str:
    if audit["share_differing"] is None:
        return "none; votes were skipped only where they could not matter or be paid for"
    tightened = f"; the rule was tightened {audit['tightened']} times" if audit["tightened"] else ""
    differing = f"{audit['share_differing']:.1%} of labels differ from the full panel's"
    return f"{differing}, on {audit['rows']:,} random reviews{tightened}"


def _money_lines(summary: dict[str, Any]) -> Iterator[str]:
    if summary["services"]:
        yield line("Cost", dollars(summary["cost_usd"]))
    for service in summary["services"]:
        changed = service["labels_changed"]
        added = "" if changed is None else f"; {changed:.1%} of labels would differ without it"
        yield line("", f"{service['labeler']} {dollars(service['cost_usd'])}{added}")


def quote_lines(quote: dict[str, Any]) -> Iterator[str]:
    yield line("Read", f"{quote['rows']:,} rows, {quote['texts']:,} distinct texts")
    if "layout" in quote:
        yield line("", describe_layout(quote["layout"]))
    for one in quote["labelers"]:
        price = (
            f"{one['units']:,} units of {one['unit']}, {dollars(one['cost_usd'])}" if one["unit"] else "free"
        )
        yield line("Would ask", f"{one['labeler']}: up to {one['texts']:,} texts, {price}")
    yield line("Cost", f"at most {dollars(quote['cost_usd'])}, likely {dollars(quote['likely_cost_usd'])}")
