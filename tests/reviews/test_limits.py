"""Files past a limit are refused in a process whose memory and processor time are capped."""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from sentivote.reviews import limits
from tests.reviews.helpers import read, saved

CAPPED_READER = """
import resource, sys
from sentivote.errors import InputError
from sentivote.reviews import read_reviews
from sentivote.settings import Settings

resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
for path in sys.argv[1:]:
    try:
        read_reviews(path, Settings())
    except InputError as error:
        print(error)
"""


def write_bomb(stream):
    with stream:
        for _ in range(120):
            stream.write(b"a" * 999_999 + b"\n")


def write_ods(name, rows):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<doc><table:table table:name="A">{rows}</table:table></doc>')
    return Path(name)


def ods_row(text, rows=1, columns=1):
    content = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>"
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"{content}'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


def write_repeats():
    """Small files that store a text or a row once, and stand for gigabytes."""
    write_ods("cells.ods", ods_row("Fine", 1_000_000, 1_000))
    write_ods("texts.ods", ods_row("Fine " * 5_000, 1_000_000))
    write_ods("spaces.ods", ods_row('a<text:s text:c="2000000000"/>b'))
    long = "word " * 6_000
    with xlsxwriter.Workbook("shared.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text"] + [long] * 20_000)
    repeated = pa.DictionaryArray.from_arrays(pa.repeat(0, 1_000_000), [long])
    parquet.write_table(pa.table({"text": repeated}), "dictionary.parquet", store_schema=False)
    with zipfile.ZipFile("rows.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.csv", b"text\n" + b"ok\n" * 33_000_000)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_refusals_need_little_memory_and_time():
    write_bomb(gzip.open("bomb.csv.gz", "wb", compresslevel=1))  # noqa: SIM115
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        write_bomb(archive.open("a.csv", "w"))
    saved(Path("bomb.zip").read_bytes(), "bomb.xlsx")
    with xlsxwriter.Workbook("sparse.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    saved("text\n" + "a" * (limits.REVIEW_CHARACTERS + 1), "long.csv")
    saved("text\n" + "a" * (limits.LINE_CHARACTERS + 1), "line.csv")
    saved('{"a":' * 50 + "1" + "}" * 50, "deep.json")
    saved("[" * 1_000_000, "deeper.json")
    saved("text" + ",x" * 5_000 + "\nFine\n", "wide.csv")
    saved(json.dumps([{"text": "Fine", str(key): 1} for key in range(20_000)]), "wide.json")
    write_repeats()
    expected = {
        **dict.fromkeys(
            ["texts.ods", "spaces.ods", "shared.xlsx", "dictionary.parquet"], "400,000,000 bytes"
        ),
        "cells.ods": "30,000,000 cells",
        "rows.zip": "3,000,000 rows",
        **dict.fromkeys(["bomb.csv.gz", "bomb.zip", "bomb.xlsx"], "100,000,000 bytes"),
        "sparse.xlsx": "30,000,000 cells",
        "long.csv": "1,000,000 characters",
        "line.csv": "20,000,000 characters",
        **dict.fromkeys(["deep.json", "deeper.json"], "32 levels"),
        **dict.fromkeys(["wide.csv", "wide.json"], "1,000 columns"),
    }
    command = [sys.executable, "-c", CAPPED_READER, *expected]
    messages = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for message, (name, limit) in zip(messages, expected.items(), strict=True):
        assert message.startswith(name)
        assert f"past the limit of {limit}" in message


def test_a_review_of_50_000_words_is_read_whole():
    assert len(read('id,text\n1,"' + "word, " * 50_000 + 'end"\n2,Fine\n').table["text"][0]) == 300_003


def test_the_empty_rows_that_end_an_ods_sheet_cost_nothing():
    path = write_ods("a.ods", ods_row("text") + ods_row("Fine", 2) + ods_row("", 1_048_573, 16_384))
    assert read(path.read_bytes(), "a.ods").table["text"].tolist() == ["Fine", "Fine"]
