"""The lines that several commands' summaries share."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sentivote.summaries import Agreement, Failures


def dollars(usd: float) -> str:
    return f"${usd:,.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def counts(by_name: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in by_name.items())


def line(topic: str, text: str) -> str:
    return f"{topic:<11}{text}"


def agreement_line(agreement: "Agreement") -> str:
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
