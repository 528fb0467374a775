"""The reviews to score, as chunks that all have the same columns."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sentivote.reviews import Reviews, Source, iter_reviews, names, review_files
from sentivote.reviews.cells import as_text
from sentivote.reviews.tables import iter_tables, naming
from sentivote.settings import Settings

CHUNK_ROWS = 20_000


def files_of(source: Source, settings: Settings) -> list[Source]:
    """A folder's review files, or else the source itself."""
    if not isinstance(source, pd.DataFrame) and Path(source).expanduser().is_dir():
        return [*review_files(Path(source).expanduser(), settings)] or [source]
    return [source]


def is_labels_file(source: Source, settings: Settings) -> bool:
    """Whether one of our commands wrote it."""
    if not isinstance(source, pd.DataFrame) and not Path(source).expanduser().is_file():
        return False
    wanted = frozenset(map(names.plain, settings.text)) | names.TEXT
    with naming(source), closing(iter_tables(source, settings.encoding, wanted, 1)) as tables:
        return names.is_our_output(next(tables))


def with_our_columns(settings: Settings) -> Settings:
    """Settings name the columns of the user's exports. In a labels file, those have our names."""
    rating = "none" if settings.rating == "none" else None
    return settings.model_copy(update={"text": ("text",), "id": None, "rating": rating})


def review_chunks(files: list[Source], settings: Settings) -> Iterator[Reviews]:
    """Chunks of one file as it is read, or of several with the other columns of them all, as text."""

    def chunks(file: Source) -> Iterator[Reviews]:
        reading = with_our_columns(settings) if is_labels_file(file, settings) else settings
        return iter_reviews(file, reading, CHUNK_ROWS)

    if len(files) == 1:
        yield from chunks(files[0])
        return
    columns = list(dict.fromkeys(name for file in files for name in next(chunks(file)).others))
    rows = 0
    for chunk in (chunk for file in files for chunk in chunks(file)):
        if chunk.layout.id is None:
            chunk.table["id"] = as_text(pd.Series(range(rows + 1, rows + 1 + len(chunk.table))))
        rows += len(chunk.table)
        others = chunk.others.reindex(columns=columns, fill_value="")
        yield replace(chunk, others=others.assign(**{name: as_text(others[name]) for name in columns}))
