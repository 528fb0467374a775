"""Tells the user which columns of their file were taken."""

from typing import Any


def describe_layout(layout: dict[str, Any]) -> str:
    """One line for a summary, from the fields of a `Layout`."""
    columns = " + ".join(f"'{name}'" for name in layout["text"])
    text = f"Text from {columns}" if columns else "No text"
    scale = f" on a {layout['scale']} scale" if layout["scale"] else ""
    rating = f"rating from '{layout['rating']}'{scale}" if layout["rating"] else "no rating"
    ids = f"id from '{layout['id']}'" if layout["id"] else "row numbers as ids"
    return f"{text}, {rating}, {ids}."
