"""Numbers, lists and reviews as they are shown to a person."""

import re
from collections.abc import Sequence

import pandas as pd

from sentivote.text import start_and_end

MISSING = "–"
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")


def excerpt(text: str, limit: int) -> str:
    """At most `limit` characters. A long review loses its middle, since the verdict often comes last."""
    return _UNPRINTABLE.sub(" ", start_and_end(text, limit, gap=" […] ")).strip()


def percent(share: float | None) -> str:
    """Never rounds to 0% or 100% what is not."""
    if share is None or pd.isna(share):
        return MISSING
    if 0 < share < 0.0005:
        return "<0.1%"
    if share in (0, 1):
        return f"{share:.0%}"
    return ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def decimal(value: float | None, places: int = 2) -> str:
    return MISSING if value is None or pd.isna(value) else f"{value:z.{places}f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
