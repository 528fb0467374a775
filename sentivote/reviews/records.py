"""JSON and JSON Lines -> tables, however deep the reviews are nested."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import IO, Any

import pandas as pd

from sentivote.errors import InputError
from sentivote.reviews import limits, names
from sentivote.reviews.cells import cell_text
from sentivote.reviews.decoding import lines_of
from sentivote.reviews.grids import in_chunks

Record = dict[str, Any]

# Numbers stay as they were written, so that a long id loses no digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=lambda number: number.removesuffix(".0"), strict=False)


def json_tables(text: IO[str], wanted: Collection[str], chunk_rows: int) -> Iterator[pd.DataFrame]:
    """Tables of records. A record is told from what surrounds it by a key whose plain name is `wanted`."""
    if not _is_json_lines(text):
        yield from in_chunks(_table(_as_rows(_document(text)), wanted), chunk_rows)
        return
    values = (_parse(line, number) for number, line in enumerate(lines_of(text), 1) if line.strip())
    while chunk := list(islice(values, chunk_rows)):
        yield _table(chunk, wanted)


def _is_json_lines(text: IO[str]) -> bool:
    text.seek(0)
    lines = (line.strip("\ufeff \t\r\n") for line in iter(lambda: text.readline(limits.LINE_CHARACTERS), ""))
    first, second = [*islice(filter(None, lines), 2), "", ""][:2]
    return first.startswith("{") and first.endswith("}") and second.startswith("{")


def _document(text: IO[str]) -> Any:
    text.seek(0)
    content = ""
    while block := text.read(limits.LINE_CHARACTERS):
        content += block
        if len(content) > limits.JSON_DOCUMENT_CHARACTERS:
            raise limits.past_limit(
                "The document", limits.JSON_DOCUMENT_CHARACTERS, "characters", "Save it as JSON Lines."
            )
    return _parse(content.lstrip("\ufeff"), 1)


def _parse(content: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(content.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {first_line + error.lineno - 1} is not valid JSON ({error.msg}, at column {error.colno}). "
            "Mend it, or export the file again."
        ) from None


def _as_rows(document: Any) -> Any:
    """Tables that were saved by column, or as names and rows, as records; anything else as it is."""
    if isinstance(document, list) and all(isinstance(item, str) for item in document):
        return [{"text": item} for item in document]
    if not isinstance(document, dict):
        return document
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        columns = names.distinct(document["columns"])
        return [dict(zip(columns, row, strict=False)) for row in document["data"] if isinstance(row, list)]
    by_row = {
        name: dict(enumerate(cells)) if isinstance(cells, list) else cells for name, cells in document.items()
    }
    if names.best_named(by_row, [names.KNOWN]) and all(map(_is_flat, by_row.values())):
        rows = dict.fromkeys(row for cells in by_row.values() for row in cells)
        return [{name: cells.get(row) for name, cells in by_row.items()} for row in rows]
    return document


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def _is_flat(value: Any) -> bool:
    return isinstance(value, dict) and not any(map(_is_nested, value.values()))


def _table(value: Any, wanted: Collection[str]) -> pd.DataFrame:
    def has_wanted_key(item: Record) -> bool:
        return not isinstance(item.get("reviews"), list) and any(
            not isinstance(cell, list)
            and names.about_the_review(name)
            and any(names.plain(part) in wanted for part in (name, name.rpartition(".")[2]))
            for name, cell in _flattened(item).items()
        )

    records = (
        list(_records(value, has_wanted_key, {}, 1))
        or list(_records([value], has_wanted_key, {}, 1))  # the document is one record
        or list(_records(value, bool, {}, 1))  # no key is known, so any list of objects will do
    )
    keys = dict.fromkeys(key for record in records for key in record)
    limits.check_columns(len(keys))
    columns = {
        name: [cell_text(record.get(key, "")) for record in records]
        for name, key in zip(names.distinct(map(cell_text, keys)), keys, strict=True)
    }
    return pd.DataFrame(columns, dtype="str")


def _records(value: Any, is_record: Callable[[Record], bool], around: Record, depth: int) -> Iterator[Record]:
    """The records under `value`, each with the keys and fields `around` it (an app, a date) as columns."""
    if depth > limits.JSON_DEPTH:
        raise limits.too_deep()

    def holds_records(items: Iterable[Any]) -> bool:
        return any(isinstance(item, dict) and is_record(item) for item in items)

    if isinstance(value, list):
        if holds_records(value):
            yield from (_flattened(item) | around for item in value if isinstance(item, dict))
        else:
            for item in value:
                yield from _records(item, is_record, around, depth + 1)
    elif isinstance(value, dict):
        if _is_keyed(value) and holds_records(value.values()):
            yield from ({"id": key} | _flattened(item) | around for key, item in value.items())
        else:
            inner = {key: item for key, item in value.items() if _is_nested(item)}
            around = around | {f"parent.{key}": item for key, item in value.items() if key not in inner}
            # Beside a list called "reviews", other lists are questions, offers or the like.
            keys = names.best_named(inner, [{"reviews", "data", "results"}])
            for key in keys or inner:
                group = {} if keys else {f"parent.key_{depth}": key}
                yield from _records(inner[key], is_record, around | group, depth + 1)


def _is_keyed(value: Record) -> bool:
    """Whether this could be records by their id."""
    return all(isinstance(item, dict) and not all(map(_is_nested, item.values())) for item in value.values())


def _flattened(record: Record, prefix: str = "", depth: int = 1) -> Record:
    """`{"review": {"text": ...}}` becomes `{"review.text": ...}`."""
    if depth > limits.JSON_DEPTH:
        raise limits.too_deep()
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[prefix + key] = value
    return flat
