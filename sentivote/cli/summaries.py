"""The lines that several commands' summaries share."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sentivote.summaries import Failures, LabelCounts

_FEWEST_ROWS_FOR_A_LINE = 20


def dollars(usd: float) -> str:
    return f"${usd:,.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def counts(by_name: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in by_name.items())


def line(topic: str, text: str) -> str:
    return f"{topic:<11}{text}"


def consensus_lines(summary: "LabelCounts") -> Iterator[str]:
    yield line("Labels", f"{counts(summary['labels'])} (by {summary['consensus']})")
    yield line("Status", counts(summary["status"]))
    alpha, agreement = summary["alpha"], summary["agreement"]
    text = f"undefined ({agreement['reason']})" if alpha is None else f"{alpha:.3f} ({agreement['band']})"
    if agreement["raw"] is not None:
        shares = ", ".join(f"{share:.0%} {label}" for label, share in agreement["shares"].items())
        text += f"; raw {agreement['raw']:.1%} on {agreement['rows']:,} reviews; votes {shares}"
    yield line("Agreement", f"alpha {text}")


def language_lines(summary: "LabelCounts") -> Iterator[str]:
    if (error := summary.get("likely_error_of_kept")) is not None:
        yield line("Error", f"about {error:.0%} of the kept labels, by the consensus's own estimate")
    topic, rare = "Languages", {}
    for language, figures in summary.get("by_language", {}).items():
        if figures["rows"] < _FEWEST_ROWS_FOR_A_LINE:
            rare[language] = figures["rows"]
            continue
        error = figures["likely_error"]
        wrong = "" if error is None else f", about {error:.0%} wrong"
        voters = ", ".join(figures["voters"]) or "no labeler"
        yield line(topic, f"{language}: {figures['rows']:,} rows{wrong}; read by {voters}")
        topic = ""
    if rare:
        yield line(topic, counts(rare))


def failure_lines(failures: "list[Failures]") -> Iterator[str]:
    for failure in failures:
        yield line("Failed", f"{failure['labeler']}, {failure['texts']:,} texts: {failure['reason']}")


def describe_layout(layout: Mapping[str, Any]) -> str:
    """One line for a summary, from the fields of a `Layout`."""
    columns = " + ".join(f"'{name}'" for name in layout["text"])
    text = f"Text from {columns}" if columns else "No text"
    scale = f" on a {layout['scale']} scale" if layout["scale"] else ""
    rating = f"rating from '{layout['rating']}'{scale}" if layout["rating"] else "no rating"
    ids = f"id from '{layout['id']}'" if layout["id"] else "row numbers as ids"
    return f"{text}, {rating}, {ids}."
