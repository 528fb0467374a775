"""The cell that ties a row of the sheet to its review, wherever the row is sorted or copied to."""

import re
from dataclasses import dataclass
from typing import Self

from sentivote.keys import text_keys

_PATTERN = re.compile(r"v1-([0-9a-f]{32})-([0-9a-f]{6})(?:-([0-9a-f]{12})-([0-9]{1,10}))?")


@dataclass(frozen=True)
class Reference:
    key: str
    check: str  # of the text as shown, to notice columns that were sorted apart
    sample: tuple[str, int] | None = None  # the population and seed, if the row was drawn at random

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        found = _PATTERN.fullmatch(cell.strip())
        if found is None:
            return None
        key, check, population, seed = found.groups()
        return cls(key, check, (population, int(seed)) if population else None)

    def __str__(self) -> str:
        return "-".join(map(str, ("v1", self.key, self.check, *(self.sample or ()))))


def check_of(shown: str) -> str:
    """Blind to white space, which spreadsheet programs change."""
    return text_keys(["".join(shown.split())])[0][:6]
