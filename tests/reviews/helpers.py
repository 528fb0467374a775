"""Reads a file written from a string."""

from pathlib import Path

from sentivote.reviews import read_reviews
from sentivote.settings import Settings


def saved(content, name="reviews.csv"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(content, name="reviews.csv", **settings):
    return read_reviews(saved(content, name), Settings(**settings))


def rows(reviews):
    """Each row's id, text and rating, with 0 for no rating."""
    return list(reviews.table[["id", "text", "rating"]].fillna(0).itertuples(index=False, name=None))
