"""Review files, folders and DataFrames -> one checked table."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.keys import text_keys
from sentivote.reviews import limits, names
from sentivote.reviews.cells import as_text, review_text
from sentivote.reviews.folders import review_files
from sentivote.reviews.grids import in_chunks
from sentivote.reviews.layout import Layout, find_layout
from sentivote.reviews.ratings import Scale, parse_ratings
from sentivote.reviews.repeats import counted_rows
from sentivote.reviews.tables import CHUNK_ROWS, Source, iter_tables, joined, naming, source_name
from sentivote.sentiment import Floats
from sentivote.settings import Settings

_MOST_GARBLED_SHARE = 0.1


@dataclass(frozen=True)
class Reviews:
    """One row for each row of the input, in order.

    `table` has `id`, `text` ("" if none), `rating` (on the user's scale), `stars` (1-5), `key` (the text's
    hash) and `counted` (False for a second copy or an older version). `others` has the user's other
    columns. `layout` is that of the first file, and `notes` are sentences for the summary.
    """

    table: pd.DataFrame
    others: pd.DataFrame
    layout: Layout
    files: list[dict[str, Any]]
    notes: list[str]

    original = staticmethod(names.original)


def read_reviews(
    sources: Source | Sequence[Source], settings: Settings, text_optional: bool = False
) -> Reviews:
    """Read files, folders of files and DataFrames, each by its own columns and scale.

    With `text_optional`, a table with no text column gives empty texts and no error.
    """
    parts: list[Reviews] = []
    for source in _expanded(sources, settings):
        with naming(source):
            first_row = sum(len(part.table) for part in parts) + 1
            parts.append(_read(source, settings, first_row, text_optional))
    filled = [part for part in parts if len(part.table)]
    if not filled:
        raise _no_rows(parts[0].files[0]["path"])
    table = pd.concat([part.table for part in filled], ignore_index=True)
    others = joined(part.others for part in filled)
    file = np.repeat(np.arange(len(filled)), [len(part.table) for part in filled])
    has_id = np.array([part.layout.id is not None for part in filled])[file] & (table["id"] != "").to_numpy()
    table["counted"] = counted_rows(table, others, file, has_id)

    layout, notes = filled[0].layout, []
    for part in filled:
        prefix = f"{part.files[0]['path']}: " if len(parts) > 1 else ""
        notes += [prefix + note for note in part.notes]
        if part.layout != layout:
            taken = names.quoted(filter(None, (*part.layout.text, part.layout.rating, part.layout.id)))
            scale = f", with ratings of {part.layout.scale}" if part.layout.scale else ""
            notes.append(f"{prefix}Read from the columns {taken}{scale}.")
    return Reviews(table, others, layout, [part.files[0] for part in parts], notes)


def iter_reviews(source: Source, settings: Settings, chunk_rows: int = CHUNK_ROWS) -> Iterator[Reviews]:
    """Read a chunk at a time. Every chunk has the first one's `others` columns.

    What needs the whole input is left out: every row is `counted`, `files` is empty, and there are no
    `stars` unless the settings give the scale.
    """
    first_row, columns = 1, None
    for part in _expanded(source, settings):
        with naming(part):
            layout = None
            for cells in iter_tables(part, settings.encoding, _wanted(settings), chunk_rows):
                if cells.empty:
                    continue
                layout = layout or replace(find_layout(cells, settings), scale=settings.scale)
                chunk = _reviews(cells, layout, first_row, settings)
                columns = chunk.others.columns if columns is None else columns
                yield replace(chunk, others=chunk.others.reindex(columns=columns, fill_value=""))
                first_row += len(cells)
    if first_row == 1:
        raise _no_rows(source_name(source))


def _no_rows(name: str) -> InputError:
    return InputError(f"{name} holds no reviews (rows under a header, or JSON objects). Check the export.")


def _expanded(sources: Source | Sequence[Source], settings: Settings) -> list[Source]:
    expanded: list[Source] = []
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        if isinstance(source, str | Path) and _is_folder(Path(source).expanduser()):
            files = review_files(Path(source).expanduser(), settings)
            if not files:
                raise InputError(f"The folder {source} holds no review files (CSV, JSON, Parquet, Excel...).")
            expanded += files
        else:
            expanded.append(source)
    if not expanded:
        raise InputError("No reviews were given. Name a file or a folder.")
    return expanded


def _is_folder(path: Path) -> bool:
    # A path that the system refuses gets its message when it is read as a file.
    with suppress(OSError):
        return path.is_dir()
    return False


def _wanted(settings: Settings) -> frozenset[str]:
    return frozenset(map(names.plain, settings.text)) or names.TEXT


def _read(source: Source, settings: Settings, first_row: int, text_optional: bool) -> Reviews:
    cells = joined(iter_tables(source, settings.encoding, _wanted(settings)))
    files = [{"path": source_name(source), "sha256": _digest(source, cells), "rows": len(cells)}]
    if cells.empty:
        return Reviews(pd.DataFrame(), pd.DataFrame(), Layout((), None, None), files, [])
    layout = find_layout(cells, settings, text_optional)
    if layout.rating:
        ratings, tops = parse_ratings(cells[layout.rating])
        if settings.scale or np.isfinite(ratings).any():
            scale = Scale.parse(settings.scale) if settings.scale else Scale.of(ratings, tops, layout.rating)
            scale.check_fits(ratings, layout.rating)
            layout = replace(layout, scale=str(scale))
    return replace(_reviews(cells, layout, first_row, settings), files=files)


def _digest(source: Source, cells: pd.DataFrame) -> str:
    if isinstance(source, pd.DataFrame):
        return hashlib.sha256(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes()).hexdigest()
    with Path(source).expanduser().open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _reviews(cells: pd.DataFrame, layout: Layout, first_row: int, settings: Settings) -> Reviews:
    taken = list(dict.fromkeys(filter(None, (*layout.text, layout.rating, layout.id))))
    # A chunk of JSON records may lack a key that the first chunk had.
    cells = cells.reset_index(drop=True).assign(**{name: "" for name in taken if name not in cells})
    numbers = pd.Series(np.arange(first_row, first_row + len(cells)))
    # A chunk at a time, since each step of tidying and hashing makes a copy.
    keyed = pd.concat(_keyed_texts(chunk, layout.text) for chunk in in_chunks(cells, 5 * CHUNK_ROWS))
    ratings, stars, notes = _ratings(cells, layout)
    table = pd.DataFrame(
        {
            "id": as_text(cells[layout.id] if layout.id else numbers).str.strip(),
            "text": keyed["text"],
            "rating": ratings,
            "stars": stars,
            "key": keyed["key"],
            "counted": True,
        }
    )
    notes += _file_notes(keyed["text"], cells.attrs, settings)
    others = cells.drop(columns=taken).rename(columns=names.original)
    others.attrs = {}
    return Reviews(table, others, layout, [], notes)


def _file_notes(texts: pd.Series, attrs: dict[Any, Any], settings: Settings) -> list[str]:
    """Signs that the file was not read as it was meant."""
    notes = []
    if short := attrs.get("short_rows"):
        notes.append(
            f"Rows with fewer cells than the header: {short['count']:,}, from row {short['first']}. "
            "Check for a line break outside quotes, or a file cut short."
        )
    guessed = None if settings.encoding else attrs.get("encoding")
    if guessed and not guessed.startswith("utf") and len(odd := texts[~texts.str.isascii()]):
        # No language of these encodings is written mostly in accents and symbols.
        if (2 * odd.str.count(r"[^\x00-\x7f]") > odd.str.len()).sum() > _MOST_GARBLED_SHARE * len(texts):
            raise InputError(
                f"It is not UTF-8, and as {guessed} its reviews are nonsense, such as "
                f"{names.quoted(odd[:1])}. Name its encoding with --encoding (such as gbk, cp932, cp1251 or "
                "cp1256), or save it as UTF-8."
            )
        notes.append(
            f"The file is not valid UTF-8 and was read as {guessed}. If text such as "
            f"{names.quoted([min(odd.head(100), key=len)])} looks wrong, name the encoding with --encoding."
        )
    if damaged := texts.str.contains("\ufffd", regex=False).sum():
        notes.append(f"Texts with a character that could not be read (see --encoding): {damaged:,}.")
    return notes


def _keyed_texts(cells: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    parts = [review_text(cells[name]) for name in columns] or [pd.Series("", cells.index)]
    texts = reduce(lambda title, body: (title + "\n" + body).str.strip(), parts)
    lengths = texts.str.len()
    if lengths.max() > limits.REVIEW_CHARACTERS:
        raise limits.past_limit(
            f"The review that starts {names.quoted([texts[lengths.idxmax()]])}",
            limits.REVIEW_CHARACTERS,
            "characters",
            "Shorten or remove it.",
        )
    rows, distinct = pd.factorize(texts)
    return pd.DataFrame(
        {"text": texts, "key": pd.array(text_keys(distinct.tolist()), dtype="str").take(rows)}
    )


def _ratings(cells: pd.DataFrame, layout: Layout) -> tuple[Floats, Floats, list[str]]:
    """Ratings, stars, and a note on the cells that gave none."""
    stars = np.full(len(cells), np.nan)
    if layout.rating is None:
        return stars, stars, []
    ratings = parse_ratings(cells[layout.rating])[0]
    if layout.scale:
        scale = Scale.parse(layout.scale)
        ratings = np.where(scale.holds(ratings), ratings, np.nan)
        stars = scale.stars(ratings)
    unread = as_text(cells[layout.rating][np.isnan(ratings)]).str.strip()
    unread = unread[~unread.str.lower().isin(names.MISSING)]
    if unread.empty:
        return ratings, stars, []
    note = (
        f"Rows with an unreadable or off-scale rating, which go by their text alone: {len(unread):,} "
        f"({names.quoted(unread.unique()[:4], 3)})."
    )
    return ratings, stars, [note]
