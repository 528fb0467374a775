"""Every option, declared once. The verbs' keywords, the flags and `sentivote.toml` all follow from this.

It imports nothing heavy, so that `--help` is quick. Keys and passwords are never options.
"""

from dataclasses import MISSING, Field, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Interval, MinLen

from sentivote.plugins import LABELERS, METHODS, STUDENTS, Registry

DEFAULT_PANEL = ("vader", "encoder", "mdeberta", "hf:nlptown/bert-base-multilingual-uncased-sentiment")

Dollars = Annotated[float, Interval(ge=0, le=10**9)]

_LABELING = ("label", "quote", "schedule")
_FUSING = (*_LABELING, "fuse")
_SPENDING = (*_LABELING, "retry")
_READING = (*_FUSING, "train", "score")
LIST = "A,B"  # the metavar of an option whose values may be joined by commas


def option(
    default: Any,
    verbs: tuple[str, ...] | None,
    metavar: str,
    help: str,
    choices: Registry | None = None,
    flag: str = "",
) -> Any:
    """`verbs` are those that take it, or None for all."""
    usage = {"verbs": verbs, "metavar": metavar, "help": help, "choices": choices, "flag": flag}
    if default == {}:
        return field(default_factory=dict, metadata=usage)
    return field(default=default, metadata=usage)


@dataclass(init=False, repr=False, eq=False, kw_only=True)
class Declared:
    """A field's name is its keyword in Python, its key in the settings file and, with dashes, its flag."""

    text: tuple[str, ...] = option(
        (), (*_READING, "forget"), "COL", "the text column; repeat it for title and body"
    )
    rating: str | None = option(None, (*_READING, "evaluate"), "COL", "the rating column, or 'none'")
    id: str | None = option(None, (*_READING, "forget"), "COL", "the id column, or 'none' to number the rows")
    scale: str | None = option(
        None, (*_READING, "evaluate"), "WORST-BEST", "the rating scale, such as 1-10, or 6-1 where 1 is best"
    )
    encoding: str | None = option(
        None, (*_READING, "forget", "evaluate", "report"), "NAME", "the file's encoding, such as cp1252"
    )
    keep_site_text: bool = option(False, _READING, "", "label a site's notices and canned replies too")
    language: str | None = option(None, _READING, "CODE", "the language of every review, such as en")
    keep: tuple[str, ...] = option((), _LABELING, "COL", "a column to store in the snapshot; repeatable")

    labelers: Annotated[tuple[str, ...], MinLen(1)] = option(
        DEFAULT_PANEL, _LABELING, LIST, "who votes", LABELERS
    )
    without: tuple[str, ...] = option((), _SPENDING, LIST, "labelers to do without")
    consensus: str = option("learned", _FUSING, "NAME", "how votes become a label", METHODS)
    gold: Path | None = option(None, _FUSING, "FILE", "people's labels: id and gold")
    max_error: Annotated[float | None, Interval(gt=0, lt=1)] = option(
        None, _FUSING, "SHARE", "keep as many rows as this error allows"
    )
    budget: Dollars | None = option(None, _SPENDING, "USD", "the most that this run may spend")
    monthly_budget: Dollars | None = option(None, _SPENDING, "USD", "the most to spend in a calendar month")
    ask_all: bool = option(False, _LABELING, "", "ask every labeler about every text")
    tolerance: Annotated[float, Interval(gt=0, le=0.25)] = option(
        0.02, _LABELING, "SHARE", "the share of labels that may differ from those of --ask-all"
    )
    full_precision: bool = option(False, (*_LABELING, "score"), "", "run transformers in float32")
    dask: str | None = option(None, (*_SPENDING, "score"), "ADDRESS", "a Dask scheduler for local models")
    student: str = option("gru", ("train", "schedule"), "NAME", "the kind of model to train", STUDENTS)

    options: dict[str, dict[str, Any]] = option(
        {},
        (*_SPENDING, "fuse", "train", "emulate"),
        "NAME.KEY=VALUE",
        "a setting of one labeler, method or student, such as vader.positive=0.3; repeatable",
        flag="--set",
    )
    workspace: Path = option(Path(".sentivote"), None, "DIR", "where votes and snapshots are kept")
    seed: Annotated[int, Interval(ge=0, lt=2**32)] = option(0, None, "N", "the seed of every random choice")


def options_of(verb: str) -> list[Field[Any]]:
    return [one for one in fields(Declared) if verb in (one.metadata["verbs"] or [verb])]


def default_of(option: Field[Any]) -> Any:
    return {} if option.default is MISSING else option.default
