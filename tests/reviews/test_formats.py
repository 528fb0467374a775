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
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "units.csv": f"{HEADER}\n,,(1-5)\n{BODY}",
    "types.csv": f"{HEADER}\nint,string,float\n{BODY}",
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


@pytest.mark.parametrize("separator", "\t,;")
def test_a_stray_quote_and_an_inch_mark_swallow_no_row(separator):
    texts = ['"Leise steht auf der Packung', "Stabiler Griff", 'Das Kabel hat nur 30"']
    content = "text|stars\n" + "".join(f"{text}|{stars}\n" for stars, text in enumerate(texts, 1))
    assert read(content.replace("|", separator)).table["text"].tolist() == texts


def test_a_quoted_text_with_a_comma_on_each_line_stays_whole():
    assert rows(read('text,stars\n"Good, cheap\nand quick",5\n')) == [("1", "Good, cheap\nand quick", 5)]


SURVEY = """\
Beginn,Antwort_Nr,F1,F2
Startzeit,Antwortnummer,Wie zufrieden sind Sie (1-5)?,Was möchten Sie uns noch sagen?
"{""feld"":""start""}","{""feld"":""nr""}","{""feld"":""F1""}","{""feld"":""F2""}"
2026-03-01 09:15,A17x,5,Alles lief reibungslos.
2026-03-02 11:40,A18k,1,Niemand ging ans Telefon.
2026-03-02 16:05,A19b,4,Freundliche Beratung im Laden.
"""
ANSWERS = ["Alles lief reibungslos.", "Niemand ging ans Telefon.", "Freundliche Beratung im Laden."]


@pytest.mark.parametrize(
    "content",
    [
        SURVEY,
        "\n".join(line for line in SURVEY.splitlines() if "feld" not in line),
        "\n".join(line for line in SURVEY.splitlines()[1:] if "feld" not in line),
        "\n".join(line.split(",", 2)[2] for line in SURVEY.splitlines()),
    ],
    ids=["three-headers", "two-headers", "questions-as-header", "two-columns"],
)
def test_a_surveys_header_rows_are_not_reviews(content):
    reviews = read(content)
    assert (reviews.table["text"].tolist(), reviews.table["rating"].tolist()) == (ANSWERS, [5, 1, 4])


@pytest.mark.parametrize("first", ["Great,", "Great,unrated", "Great,n/a", "Great,FIVE"])
def test_a_first_review_with_an_odd_rating_is_no_header(first):
    assert len(read(f"text,rating\n{first}\nBad,1\nFine,3\nGood,4\n").table) == 4


@pytest.mark.parametrize("name", ["Yorumlar", "口コミ", "free_answer", "Opinia klienta", "Wie war es?"])
def test_the_name_of_a_lone_column_is_not_a_review(name):
    content = "\n".join([name, *ANSWERS])
    assert read(content).table["text"].tolist() == ANSWERS
    assert "--text column_1" in read(content).notes[0]
    assert read(content, text="column_1").table["text"].tolist() == [name, *ANSWERS]


@pytest.mark.parametrize("texts", [["Super!", *ANSWERS], ["Super", "Mies", *ANSWERS]])
def test_a_first_line_that_could_be_a_review_is_one(texts):
    assert read("\n".join(texts)).table["text"].tolist() == texts


def test_a_txt_file_has_no_header_but_a_known_one():
    assert len(read("\n".join(["Super", *ANSWERS]), "a.txt").table) == 4


@pytest.mark.parametrize("above", ["sep=,", "   ", "# Export vom 01.03.2026\n# Filiale Nord"])
def test_lines_above_a_header_of_unknown_names(above):
    lines = [
        above,
        "Punkte,Meinung",
        *(f"{stars},{text}" for stars, text in zip([5, 1, 4], ANSWERS, strict=True)),
    ]
    assert read("\n".join(lines)).table["text"].tolist() == ANSWERS
