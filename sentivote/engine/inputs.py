"""What a run is given, read and checked: its panel, its reviews and its gold."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sentivote.consensus.labels import new_consensus
from sentivote.errors import InputError
from sentivote.identity import identities
from sentivote.labelers import make_labeler
from sentivote.labelers.base import Labeler
from sentivote.reviews import (
    Reviews,
    Source,
    check_cells,
    check_output,
    detect_languages,
    read_gold,
    read_reviews,
)
from sentivote.reviews.names import original
from sentivote.sentiment import NO_LABEL
from sentivote.settings import Settings
from sentivote.store.forgotten import is_forgotten
from sentivote.store.ledger import Ledger
from sentivote.store.runs import Request, all_runs, input_paths
from sentivote.store.workspace import Workspace
from sentivote.summaries import ColumnsRead, InputFile

Sources: TypeAlias = Source | Sequence[Source] | pd.Series
Panel = dict[str, Labeler]

# Leave to spend, and where to run, are given afresh each time.
NEVER_STORED = {"workspace", "budget", "monthly_budget", "dask"}
_FILE_NAME = re.compile(r"(?i).*\w\.(csv|tsv|txt|jsonl?|ndjson|parquet|xls[xmb]?|ods|gz|bz2|xz|zip)")


@dataclass(frozen=True)
class Inputs:
    reviews: Reviews
    gold: Source | None
    request: Request
    settings: Settings
    panel: Panel

    def staged(self, ledger: Ledger) -> pd.DataFrame:
        """What a run stores of its reviews: the columns of a snapshot that are known before any vote."""
        public = ("id", "text", "rating")
        table = self.reviews.table.rename(columns=lambda name: name if name in public else f"_{name}")
        table = table.assign(_row=np.arange(len(table)), _gold=np.int8(NO_LABEL))
        table = pd.concat([self.reviews.others[list(self.settings.keep)], table], axis=1)
        rows = identities(self.reviews.table, self.reviews.files)
        if self.gold is not None:
            table["_gold"] = read_gold(self.gold, self.settings.encoding).match(rows, self.reviews.notes)
        table = table[~is_forgotten(ledger, rows)].reset_index(drop=True)
        table["_shortened_key"] = _shortened_keys(table["_key"], Workspace(self.settings.workspace))
        text_of_row, distinct = pd.factorize(table["text"])
        languages = detect_languages(distinct.tolist(), self.settings.language)
        return table.assign(_language=pd.array(languages, dtype="str").take(text_of_row))


def _shortened_keys(keys: pd.Series, workspace: Workspace) -> pd.Series:
    """The key that an earlier run gave each text, if it saw a site's sentence that this file hides."""
    known: dict[str, str] = {}
    for snapshot in workspace.readable_snapshots():
        with suppress(InputError):
            known |= snapshot.shortened_keys().to_dict()
    return keys.map(known).astype("str").fillna("")


def read_inputs(
    sources: Sources, settings: Settings, gold: Source | None = None, out: str | Path | None = None
) -> Inputs:
    new_consensus(settings)
    panel = make_panel(settings)
    sources, settings = as_table(sources, settings)
    reviews = read_reviews(sources, settings)
    keep = tuple(dict.fromkeys(map(original, settings.keep)))
    if unknown := [name for name in keep if name not in reviews.others]:
        others = ", ".join(map(str, reviews.others.columns)) or "none"
        raise InputError(f"--keep {unknown[0]}: there is no such column.", cells=f"The others are: {others}.")
    settings = settings.model_copy(update={"keep": keep})

    # The reviews' notes are not stored, since they quote reviews and `forget` could not find the quotations.
    request = Request(
        inputs=[_resolved(file) for file in reviews.files],
        layout=columns_read(reviews),
        settings=stored_settings(settings, panel),
    )
    if isinstance(gold_file := settings.gold if gold is None else gold, str | Path):
        request["gold"] = str(Path(gold_file).resolve())
    if out:
        check_out(out, settings, input_paths(request))
        check_cells(out, [reviews.table, reviews.others])
    return Inputs(reviews, usable_gold(gold, settings, reviews.notes), request, settings, panel)


def check_out(out: str | Path, settings: Settings, inputs: Iterable[object] = ()) -> None:
    """Raise InputError unless `out` can be written, and is no input of this command or of an earlier run."""
    with Workspace(settings.workspace).ledger(optional=True) as ledger:
        check_output(out, [*inputs, *{path for run in all_runs(ledger) for path in input_paths(run.request)}])


def as_table(reviews: Any, settings: Settings) -> tuple[Any, Settings]:
    """A Series or a list of texts as a DataFrame, with the settings that read it. Files stay as they are."""
    if isinstance(reviews, list | tuple):
        # A review may happen to be the name of a file, so the majority decides.
        if 2 * sum(map(_is_source, reviews[:100])) >= len(reviews[:100]):
            return reviews, settings
    elif not isinstance(reviews, pd.Series | np.ndarray):
        return reviews, settings
    bare = {"text": ("text",), "rating": "none", "id": "none", "scale": None, "keep": ()}
    return pd.DataFrame({"text": list(reviews)}), settings.model_copy(update=bare)


def _is_source(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, Path | pd.DataFrame)
    exists = item.strip("./ ") and os.path.exists(os.path.expanduser(item))  # noqa: PTH110, PTH111
    return bool(exists or _FILE_NAME.fullmatch(item))


def columns_read(reviews: Reviews) -> ColumnsRead:
    layout = reviews.layout
    return ColumnsRead(text=list(layout.text), rating=layout.rating, id=layout.id, scale=layout.scale)


def _resolved(file: InputFile) -> InputFile:
    """With an absolute path, so that `retry` finds it from any folder."""
    path = Path(file["path"])
    return file | {"path": str(path.resolve() if path.is_file() else path)}


def stored_settings(settings: Settings, panel: Panel) -> dict[str, Any]:
    stored = settings.model_dump(mode="json", exclude={*NEVER_STORED, "without", "gold", "student"})
    return stored | {"labelers": list(panel)}


def usable_gold(gold: Source | None, settings: Settings, notes: list[str]) -> Source | None:
    """The gold given, or else that of the settings; none, with a note, for a method that cannot use it."""
    gold = settings.gold if gold is None else gold
    if gold is not None and not new_consensus(settings).uses_gold:
        notes.append(f"--gold was not used: '{settings.consensus}' has nothing to learn.")
        return None
    return gold


def make_panel(settings: Settings) -> Panel:
    """The labelers by the names that the user gave them, less those of `without`."""
    specs, without = settings.labelers, set(settings.without)
    panel = {spec: make_labeler(spec, settings.options, settings.full_precision) for spec in specs}
    if len({labeler.fingerprint for labeler in panel.values()}) < len(specs):
        raise InputError(f"--labelers names one labeler twice: {', '.join(specs)}. Give each once.")
    for name in without - names_of(panel):
        raise InputError(f"--without {name}: it is not on the panel, which is {', '.join(specs)}.")
    panel = {spec: labeler for spec, labeler in panel.items() if not {spec, labeler.voter.name} & without}
    if not panel:
        raise InputError("--without leaves no labeler on the panel. Keep at least one.")
    return panel


def names_of(panel: Panel) -> set[str]:
    """An emulated labeler answers to two names."""
    return {*panel, *(labeler.voter.name for labeler in panel.values())}
