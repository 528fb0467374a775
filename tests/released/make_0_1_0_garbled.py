"""Writes 0.1.0-garbled.tar.xz: a workspace that sentivote 0.1.0 made from files that it misread.

mkdir /tmp/shop && cd /tmp/shop
PYTHONPATH=CHECKOUT_OF_f92f444 python PATH/TO/make_0_1_0_garbled.py

The reviews are model-written, and the paid votes come from the emulator.
"""
# ruff: noqa: E501

import os
import tarfile
from pathlib import Path

import pandas as pd
from openpyxl import load_workbook

import sentivote
from sentivote.emulator import Emulator

THINGS = ["kettle", "lamp", "fan", "toaster", "blanket", "radio"]
FILES = {
    "bad-byte.csv": "\n".join(["text", *(f"The {thing} isn’t good 😡" for thing in THINGS), "Caf"]).encode() + b"\xe9",
    "cp1254.csv": "\n".join(["text", *(f"Great {thing}, çok beğendim, hızlı" for thing in THINGS)]).encode("cp1254"),
    "notice.csv": "\n".join(["text", *(f"[Part of a promotion] A lovely {thing}" for thing in THINGS)]).encode(),
}  # fmt: skip

for name, content in FILES.items():
    Path(name).write_bytes(content)
with Emulator() as emulator:
    os.environ.update(emulator.environment())
    labels = sentivote.label(list(FILES), labelers="vader,amazon", ask_all=True, budget=1, language="en")
sentivote.review_export("sheet.xlsx", random=len(labels), doubtful=0)
book = load_workbook("sheet.xlsx")
for label, text, *_ in book.worksheets[1].iter_rows(min_row=2):
    label.value = "neutral" if "lamp" in text.value else None
book.save("sheet.xlsx")
sentivote.review_import("sheet.xlsx")
sentivote.forget(pd.DataFrame({"text": labels["text"][labels["text"].str.contains("kettle")]}))

with tarfile.open(Path(__file__).with_name("0.1.0-garbled.tar.xz"), "w:xz") as archive:
    for name in [".sentivote", *FILES]:
        archive.add(name, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False))
