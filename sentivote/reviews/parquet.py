"""Parquet -> tables, with nested fields as columns."""

from collections.abc import Iterator
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sentivote.reviews import limits


def parquet_tables(stream: IO[bytes], packed_size: int, chunk_rows: int) -> Iterator[pd.DataFrame]:
    from pyarrow import parquet

    file = parquet.ParquetFile(stream, pre_buffer=False)
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    chunks = [group.column(number) for group in groups for number in range(group.num_columns)]
    limits.check_unpacked_size(sum(group.total_byte_size for group in groups), packed_size)
    limits.check_unpacked_rows(sum(group.num_rows for group in groups), packed_size)
    expanded = 8 * sum(chunk.num_values for chunk in chunks)
    limits.check_expanded_size(expanded, packed_size)

    # Read as a dictionary, a text that many rows repeat can be measured without being copied for each.
    texts = list({chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"})
    dictionaries = parquet.ParquetFile(stream, pre_buffer=False, read_dictionary=texts)
    for column in texts:
        for group in range(file.num_row_groups):
            expanded += sum(map(_text_bytes, dictionaries.read_row_group(group, [column]).column(0).chunks))
            limits.check_expanded_size(expanded, packed_size)

    batches = file.iter_batches(chunk_rows) if file.metadata.num_rows else [file.schema_arrow.empty_table()]
    for batch in batches:
        table = pa.table(batch)
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        try:
            frame = table.to_pandas(integer_object_nulls=True)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # The fault is in pandas' notes on the columns.
            raise pa.ArrowInvalid(str(error)) from None
        yield frame


def _text_bytes(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if pa.types.is_struct(cells.type):
        return sum(map(_text_bytes, cells.flatten()))
    return _text_bytes(cells.values) if pa.types.is_nested(cells.type) else int(cells.nbytes)
