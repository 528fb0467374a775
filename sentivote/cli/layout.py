"""Tells the user which columns of their file were taken."""

from typing import Any


def describe_layout(layout: dict[str, Any]) -> str:
    """One line for a summary, from the fields of a `Layout`."""
    text = " + ".join(f"'{name}'" for name in layout["text"])
    scale = f" on a {layout['scale']} scale" if layout["scale"] else ""
    rating = f"rating from '{layout['rating']}'{scale}" if layout["rating"] else "no rating"
    ids = f"id from '{layout['id']}'" if layout["id"] else "row numbers as ids"
    return f"Text from {text}, {rating}, {ids}."
