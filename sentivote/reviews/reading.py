"""Review files, folders and DataFrames -> one checked table."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sentivote.errors import InputError
from sentivote.files import checksum
from sentivote.identity import id_kind
from sentivote.reviews import names
from sentivote.reviews.cells import as_text
from sentivote.reviews.decoding import mended
from sentivote.reviews.folders import review_files
from sentivote.reviews.grids import in_chunks
from sentivote.reviews.layout import Layout, find_layout, passed_over, sample_of
from sentivote.reviews.ratings import Scale, parse_ratings
from sentivote.reviews.repeats import counted_rows
from sentivote.reviews.tables import CHUNK_ROWS, Source, iter_tables, joined, naming, source_name
from sentivote.reviews.text_columns import longer_columns
from sentivote.reviews.texts import TextReader
from sentivote.sentiment import Floats
from sentivote.settings import Settings
from sentivote.summaries import InputFile

_ROWS_AT_A_TIME = 100_000  # each step of tidying and hashing makes a copy


@dataclass(frozen=True)
class Reviews:
    """One row for each row of the input, in order.

    `table` has `id`, `text` ("" if none), `rating` (on the user's scale), `stars` (1-5), `key` (the text's
    hash) and `counted` (False for a second copy or an older version). `others` has the user's other
    columns. `layout` is that of the first file, and `notes` are sentences for the summary.

    `text` is what labelers and students see. Three more columns are "" on most rows:

    - `written`: the text with the site's own sentences, for outputs;
    - `former_keys`: the keys of the same text read otherwise (garbled, or with those sentences);
    - `part_keys`: the keys of single columns that another reading may have taken for the whole review.
    """

    table: pd.DataFrame
    others: pd.DataFrame
    layout: Layout
    files: list[InputFile]
    notes: list[str]


def read_reviews(
    sources: Source | Sequence[Source], settings: Settings, text_optional: bool = False
) -> Reviews:
    """Read files, folders of files and DataFrames, each by its own columns and scale.

    With `text_optional`, a table with no text column gives empty texts and no error.
    """
    parts: list[Reviews] = []
    for source in files_of(sources, settings):
        with naming(source):
            first_row = sum(len(part.table) for part in parts) + 1
            parts.append(_read(source, settings, first_row, text_optional))
    filled = [part for part in parts if len(part.table)]
    if not filled:
        raise _no_rows(parts[0].files[0]["path"])
    table = pd.concat([part.table for part in filled], ignore_index=True)
    others = joined(part.others for part in filled)
    for part in parts:
        part.files[0]["ids"] = id_kind(part.layout.id, part.table).value
    layout, notes = filled[0].layout, list[str]()
    table["counted"] = counted_rows(table, others, [part.files[0] for part in filled], notes)

    for part in filled:
        prefix = f"{part.files[0]['path']}: " if len(parts) > 1 else ""
        notes += [prefix + note for note in part.notes]
        if part.layout != layout:
            taken = names.quoted(part.layout.columns)
            scale = f", with ratings of {part.layout.scale}" if part.layout.scale else ""
            notes.append(f"{prefix}Read from the columns {taken}{scale}.")
    return Reviews(table, others, layout, [part.files[0] for part in parts], notes)


def iter_reviews(source: Source, settings: Settings, chunk_rows: int = CHUNK_ROWS) -> Iterator[Reviews]:
    """Read a chunk at a time. Every chunk has the first one's `others` columns.

    What needs the whole input is left out: every row is `counted`, `files` is empty, and there are no
    `stars` unless the settings give the scale.
    """
    first_row, columns = 1, None
    for part in files_of(source, settings):
        with naming(part):
            reader = None
            for cells in iter_tables(part, settings.encoding, _wanted(settings), chunk_rows):
                if cells.empty:
                    continue
                reader = reader or _FileReader(cells, settings)
                chunk = reader.read(cells, first_row)
                columns = chunk.others.columns if columns is None else columns
                yield replace(chunk, others=chunk.others.reindex(columns=columns, fill_value=""))
                first_row += len(cells)
    if first_row == 1:
        raise _no_rows(source_name(source))


def _no_rows(name: str) -> InputError:
    return InputError(f"{name} holds no reviews (rows under a header, or JSON objects). Check the export.")


def files_of(sources: Source | Sequence[Source], settings: Settings) -> list[Source]:
    """The sources, with each folder's review files in its place."""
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
        raise InputError("No reviews were given. Pass a file, a folder, a DataFrame or some texts.")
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
    files = [InputFile(path=source_name(source), sha256=_digest(source, cells), rows=len(cells))]
    if cells.empty:
        return Reviews(pd.DataFrame(), pd.DataFrame(), Layout((), None, None), files, [])
    reader = _FileReader(cells, settings, text_optional)
    return replace(reader.read(cells, first_row, whole_file=True), files=files)


def _digest(source: Source, cells: pd.DataFrame) -> str:
    if isinstance(source, pd.DataFrame):
        return hashlib.sha256(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes()).hexdigest()
    return checksum(Path(source).expanduser())


class _FileReader:
    """Turns one file's cells into reviews, by the layout that its first cells show."""

    def __init__(self, cells: pd.DataFrame, settings: Settings, text_optional: bool = False) -> None:
        sample = sample_of(cells)
        self._settings = settings
        self._layout = find_layout(sample, settings, text_optional)
        self._longer_columns = longer_columns(sample, self._layout.text)
        self._texts = TextReader(self._layout.text, settings)
        self._first_notes = passed_over(sample, self._layout, settings)

    def read(self, unmended: pd.DataFrame, first_row: int, whole_file: bool = False) -> Reviews:
        cells = mended(unmended.reset_index(drop=True))
        # A chunk of JSON records may lack a key that the first chunk had.
        absent = {name: "" for name in (*self._layout.columns, *self._longer_columns) if name not in cells}
        unmended = unmended.reset_index(drop=True).set_axis(cells.columns, axis=1).assign(**absent)
        cells = cells.assign(**absent)

        layout, ratings, stars = self._ratings(cells, whole_file)
        self._texts.study(cells, stars)
        chunks = zip(in_chunks(cells, _ROWS_AT_A_TIME), in_chunks(unmended, _ROWS_AT_A_TIME), strict=True)
        texts = pd.concat(self._texts.read(*chunk, self._longer_columns) for chunk in chunks)
        numbers = pd.Series(np.arange(first_row, first_row + len(cells)))
        table = pd.DataFrame(
            {
                "id": as_text(cells[layout.id] if layout.id else numbers).str.strip(),
                "text": texts.pop("text"),
                "rating": ratings,
                "stars": stars if layout.scale else np.nan,
                "key": texts.pop("key"),
                "counted": True,
                **texts,
            }
        )
        notes, self._first_notes = self._first_notes, []
        if layout.rating:
            notes += _unread_ratings(cells[layout.rating], ratings)
        notes += [
            *cells.attrs.get("notes", []),
            *self._encoding_notes(table["text"], cells),
            *self._texts.notes(),
        ]
        others = cells.drop(columns=layout.columns).rename(columns=names.original)
        others.attrs = {}
        return Reviews(table, others, layout, [], notes)

    def _ratings(self, cells: pd.DataFrame, whole_file: bool) -> tuple[Layout, Floats, Floats]:
        """The layout with its scale, the ratings and their stars. A chunk's own scale is only a guess."""
        layout, given = self._layout, self._settings.scale
        no_stars = np.full(len(cells), np.nan)
        if layout.rating is None:
            return layout, no_stars, no_stars
        ratings, tops = parse_ratings(cells[layout.rating])
        if not (given or np.isfinite(ratings).any()):
            return layout, ratings, no_stars
        if not (given or whole_file):
            with suppress(InputError):
                return layout, ratings, Scale.of(ratings, tops, layout.rating).stars(ratings)
            return layout, ratings, no_stars
        scale = Scale.parse(given) if given else Scale.of(ratings, tops, layout.rating)
        if whole_file:
            scale.check_fits(ratings, layout.rating)
        ratings = np.where(scale.holds(ratings), ratings, np.nan)
        return replace(layout, scale=str(scale)), ratings, scale.stars(ratings)

    def _encoding_notes(self, texts: pd.Series, cells: pd.DataFrame) -> Iterator[str]:
        guessed = None if self._settings.encoding else cells.attrs.get("encoding")
        if guessed and not guessed.startswith("utf") and len(odd := texts[~texts.str.isascii()]):
            yield (
                f"The file is not valid UTF-8 and was read as {guessed}. If text such as "
                f"{names.quoted([min(odd.head(100), key=len)])} looks wrong, name the right one "
                "with --encoding."
            )
        if damaged := texts.str.contains("\ufffd").sum():
            yield f"Texts with a character that could not be read (see --encoding): {damaged:,}."


def _unread_ratings(column: pd.Series, ratings: Floats) -> Iterator[str]:
    unread = as_text(column[np.isnan(ratings)]).str.strip()
    unread = unread[~unread.str.lower().isin(names.MISSING)]
    if len(unread):
        yield (
            f"Rows with an unreadable or off-scale rating, which go by their text alone: {len(unread):,} "
            f"({names.quoted(unread.unique()[:4], 3)})."
        )
