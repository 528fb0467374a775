"""Files as people save them give the clean file's result."""

import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from sentivote.errors import InputError
from sentivote.reviews import read_reviews, read_table
from sentivote.reviews.tables import read_tabs
from sentivote.settings import Settings
from tests.reviews.helpers import read, rows, saved

ROWS = [("007", "Très déçu, it isn’t good", 1), ("008", 'Says "fine"; it is', 4.5), ("009", "Two\nlines", 3)]
FRAME = pd.DataFrame(ROWS, columns=["id", "text", "rating"])
RECORDS = FRAME.to_dict("records")
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(list(line))
    book.save(buffer)
    return buffer.getvalue()


VARIANTS = {
    "clean.csv": CLEAN,
    "semicolons.csv": FRAME.to_csv(index=False, sep=";", decimal=","),
    "excel-hint.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "pipes.txt": FRAME.to_csv(index=False, sep="|"),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "backslashes.csv": FRAME.to_csv(index=False, doublequote=False, escapechar="\\", quoting=1),
    "byte-order-mark.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.csv": CLEAN.encode("utf-16"),
    "utf-16-big-endian.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Reviews\nExported:,2026-05-01\n\n" + CLEAN,
    "padded-title.csv": "Reviews,,\n,,\n" + CLEAN,
    "blank-rows.csv": f"\n{HEADER}\n,,\n   \n{BODY}\n\n",
    "repeated-header.csv": CLEAN.replace("008", f"\ufeff{HEADER}\n008"),
    "totals.csv": CLEAN + "Total,,8.5\n",
    "shouting-header.csv": f" ID , Review Text ,RATING\n{BODY}",
    "no-header.csv": BODY,
    "packed.zip": zipped(**{"a/reviews.csv": CLEAN, "README.txt": "Hello", "__MACOSX/._reviews.csv": "x"}),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.jsonl.gz": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "utf-16.json": json.dumps(RECORDS, indent=1, ensure_ascii=False).encode("utf-16"),
    "wrapped.json": json.dumps({"message": "ok", "data": {"reviews": RECORDS, "faq": [{"text": "Why?"}]}}),
    "by-app-and-date.json": json.dumps(
        {"A": {"May": RECORDS[:1], "June": RECORDS[1:2]}, "B": {"May": RECORDS[2:]}}
    ),
    "by-product.json": json.dumps([{"id": 1, "rating": 2, "reviews": RECORDS}, {"id": 2, "reviews": []}]),
    "by-id.json": FRAME.set_index("id").to_json(orient="index"),
    "inner-objects.json": json.dumps([{"review": record, "reply": {"text": "Thanks"}} for record in RECORDS]),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("records", "columns", "split", "table")},
    "plain.parquet": FRAME.to_parquet(),
    "indexed.parquet": FRAME.set_index("id").to_parquet(),
    "nested.parquet": pd.DataFrame({"review": RECORDS}).to_parquet(),
    "titled.xlsx": workbook(Cover=[["Reviews", 3]] * 9, Data=[["Shop export"], [], FRAME.columns, *ROWS]),
    "by-month.xlsx": workbook(May=[FRAME.columns, ROWS[0]], June=[FRAME.columns, *ROWS[1:]]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_gives_the_clean_result(name):
    assert rows(read(VARIANTS[name], name)) == ROWS


REFUSED = {
    "empty.csv": ("", "is empty"),
    "blank.csv": ("\n\n,,\n", "is empty"),
    "header-only.csv": ("id,text\n", "holds no reviews"),
    "empty-list.json": ("[]", "holds no reviews"),
    "unclosed-quote.csv": ('id,text\n1,Fine\n2,"Never closed\n3,Lost\n', "line 3"),
    "bare-comma.csv": ("id,text,rating\n1,Fine,4\n2,Good, cheap,5\n", "Row 3 has 4 cells"),
    "cut.jsonl": ('{"text": "Fine"}\n{"text": "Fi', "Line 2"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "damaged"),
    "cut.zip": (zipped(**{"a.csv": CLEAN})[:-12], "damaged"),
    "two.zip": (zipped(**{"a.csv": CLEAN, "b.csv": CLEAN}), "'a.csv', 'b.csv'"),
    "text.parquet": (CLEAN, "damaged"),
    "text.xlsx": (CLEAN, "damaged"),
    "workbook.csv": (workbook(Data=ROWS), "does not hold text"),
    "unmarked.csv": (CLEAN.encode("utf-16-le"), "--encoding utf-16-le"),
    "two.xlsx": (workbook(A=[["text"], ["Fine"]], B=[["id", "review"], [1, "Bad"]]), "'A', 'B'"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_unreadable_file_is_named_with_the_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause) as refusal:
        read(content, name)
    assert name in str(refusal.value)


def test_missing_file():
    with pytest.raises(InputError, match="no such file"):
        read_reviews("gone.csv", Settings())


def test_keys_around_nested_reviews_become_columns():
    others = read(VARIANTS["by-app-and-date.json"], "apps.json").others
    assert others.to_numpy().tolist() == [["A", "May"], ["A", "June"], ["B", "May"]]


def test_tabs_that_quote_nothing():
    content = "id\ttext\n" + "1\tFine\n" * 3000 + '2\t"Great" it is not\n3\t"Unclosed\n4\tLast\n'
    assert read(content, "a.tsv").table["text"].tolist()[-3:] == ['"Great" it is not', '"Unclosed', "Last"]


@pytest.mark.parametrize("header", ["", "review\n"])
def test_one_review_a_line(header):
    texts = ["Good, cheap", "Bad", "Slow; loud, and hot"]
    assert read(header + "\n".join(texts), "a.txt").table["text"].tolist() == texts


def test_short_rows_are_read_and_counted():
    reviews = read("id,text,rating\n1,Fine,4\n2,No stars\n3,Nor here\n")
    assert rows(reviews)[1] == ("2", "No stars", 0)
    assert "fewer cells than the header: 2, from row 3" in reviews.notes[0]


@pytest.mark.parametrize("text", ["★★★☆☆", "❤️ 😍😍😍🔥🔥", "好", "Ñ", "€€€", "ممتاز"])
@pytest.mark.parametrize("header", ["", "text\n"])
def test_utf_8_is_never_taken_for_another_encoding(header, text):
    assert set(read(header + f"{text}\n" * 20, text="text" if header else "column_1").table["text"]) == {text}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_first_accent_far_into_the_file(encoding):
    content = "text\n" + "Plain words only\n" * 80_000 + "Très déçu\n"
    assert read(content.encode(encoding)).table["text"].iloc[-1] == "Très déçu"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_for_the_encoding_cuts_no_character(encoding):
    assert set(read(("text\n" + "很好吃😀 ok\n" * 80_000).encode(encoding)).table["text"]) == {"很好吃😀 ok"}


def test_damaged_utf_8_is_not_read_as_another_script():
    content = b"text\nGood \x83\x9d?\x8b?\x8f cooler\nNice " + "👍".encode() + b"\n"
    reviews = read(content)
    assert max("".join(reviews.table["text"])) <= "\xff"
    assert "read as latin_1" in reviews.notes[0]
    forced = read(content, encoding="utf-8")
    assert forced.table["text"][1] == "Nice 👍"
    assert "could not be read (see --encoding): 1" in forced.notes[0]


@pytest.mark.parametrize(("text", "encoding"), [("质量太差", "gbk"), ("Ужасное качество", "cp1251")])
def test_a_file_in_another_scripts_encoding_is_refused_and_not_misread(text, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(f"text\n{text}\nok\n".encode(encoding))


def test_named_encoding():
    assert read("text\n质量太差\n".encode("gbk"), encoding="gbk").table["text"][0] == "质量太差"
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(CLEAN, encoding="klingon")


def test_json_keeps_long_ids_and_survives_half_an_emoji():
    reviews = read('[{"id": 12345678901234567891, "text": "Nice \\ud83d"}, {"text": "Bad"}]', "a.json")
    assert rows(reviews) == [("12345678901234567891", "Nice ?", 0), ("", "Bad", 0)]


def test_read_table_gives_text_cells():
    frame = pd.DataFrame(
        {"id": [1.0, None], "when": pd.to_datetime(["2026-05-01", None]), "tags": [["a"], None]}
    )
    expected = [["1", "2026-05-01", '["a"]'], ["", "", ""]]
    assert read_table(frame).to_numpy().tolist() == expected
    assert read_table(saved(frame.to_parquet(), "a.parquet")).to_numpy().tolist() == expected


def test_tabs_keep_their_row_numbers():
    tabs = read_tabs(saved(workbook(Data=[[], [None, 7.0]]), "a.xlsx"))
    assert tabs["Data"] == [["", ""], ["", "7"]]
