"""What a page is made of. Every string is plain text: the template escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd


@dataclass(frozen=True)
class Chart:
    kind: ClassVar[str] = "chart"
    half: ClassVar[bool] = True  # may share a row with another block
    title: str
    note: str
    image: str  # a data URI


@dataclass(frozen=True)
class Table:
    """`cells` are formatted already. The first column names the rows; `prose` columns hold sentences."""

    kind: ClassVar[str] = "table"
    title: str
    note: str
    cells: pd.DataFrame
    prose: tuple[str, ...] = ()
    half: bool = False


@dataclass(frozen=True)
class Shares:
    """`groups` comes from `shares.label_shares`. Drawn by the browser, which has fonts for any name."""

    kind: ClassVar[str] = "shares"
    half: ClassVar[bool] = False
    title: str
    note: str
    groups: pd.DataFrame


@dataclass(frozen=True)
class Quote:
    text: str
    label: str | None
    facts: list[str]
    votes: dict[str, list[str]]  # the labelers that gave each label


@dataclass(frozen=True)
class Quotes:
    kind: ClassVar[str] = "quotes"
    half: ClassVar[bool] = False
    title: str
    note: str
    quotes: list[Quote]


Block = Chart | Table | Shares | Quotes


@dataclass(frozen=True)
class Section:
    name: str  # in the list of contents
    title: str
    paragraphs: list[str]
    blocks: Sequence[Block] = ()
