"""Writes 0.1.0.tar.xz: what a user of sentivote 0.1.0 has on disk. It runs on that release only.

    mkdir /tmp/shop && cd /tmp/shop
    PYTHONPATH=CHECKOUT_OF_f92f444 python PATH/TO/make_0_1_0.py

The reviews are the model-written ones of data/, and the paid votes come from the emulator. The release
stores absolute paths, so the workspace is one that has been moved since.
"""

import json
import os
import tarfile
from pathlib import Path

import pandas as pd
import torch
from openpyxl import load_workbook

import sentivote
from sentivote.emulator import Emulator
from sentivote.trainers import BUILT_IN
from sentivote.trainers.ensembles.multi_view import MultiView
from tests.made_up import tiny_options
from tests.tiny_models import tiny_encoder

DATA = Path(sentivote.__file__).parents[1] / "data"
REVIEWS = pd.read_csv(DATA / "sample_reviews.csv")
GOLD = REVIEWS.merge(pd.read_csv(DATA / "sample_gold.csv")).set_index("text")["gold"].to_dict()
PANEL = {
    "labelers": "vader,afinn,mock-azure,amazon",
    "ask_all": True,
    "budget": 1,
    "keep": ["product", "date"],
}


def filled_sheet(name):
    sentivote.review_export(name, random=8, doubtful=4)
    book, answers = load_workbook(name), {}
    for tab in book.worksheets[1:]:
        for label, text, *_ in tab.iter_rows(min_row=2):
            label.value = answers[text.value] = GOLD[text.value]
    book.save(name)
    return answers


def save_pruned(student, folder, save=MultiView.save):
    """Its layers have fixed widths. With most weights at zero, they compress from 12 MB to little."""
    with torch.no_grad():
        for weights in student._networks.parameters():
            if weights.numel() > 10_000:
                weights[weights.abs() < weights.abs().flatten().topk(500).values[-1]] = 0
    save(student, folder)


def train_each_student():
    MultiView.save = save_pruned
    options, texts = tiny_options(tiny_encoder(Path("encoder"))), REVIEWS[["text"]][-6:]
    scores = {}
    for student in BUILT_IN:
        sentivote.train(out=f"models/{student}", student=student, options=options)
        scored = sentivote.score(f"models/{student}", texts, full_precision=True)
        scores[student] = scored[["text", "p_negative", "p_neutral", "p_positive"]].to_dict("list")
    return scores


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


REVIEWS[:90].to_csv("january.csv", index=False)
REVIEWS[90:130].to_csv("february.csv", index=False)
with Emulator() as emulator:
    os.environ.update(emulator.environment())
    sentivote.label("january.csv", **PANEL)
    corrections = filled_sheet("imported.xlsx")
    sentivote.review_import("imported.xlsx")
    scores = train_each_student()
    answers = filled_sheet("filled.xlsx")
    forgotten = REVIEWS[:90][~REVIEWS["text"][:90].isin([*corrections, *answers])].iloc[:1]
    sentivote.forget(forgotten[["id", "text"]])
    sentivote.label(
        "february.csv", "february-labels.csv", options={"mock-azure": {"failure_rate": 0.2}}, **PANEL
    )

expected = {
    "corrections": corrections,
    "answers_in_filled_sheet": answers,
    "forgotten": forgotten[["id", "text"]].iloc[0].to_dict(),
    "status": sentivote.status().attrs["summary"],
    "scores": scores,
}
Path("expected.json").write_text(json.dumps(expected, indent=1))
with tarfile.open("0.1.0.tar.xz", "w:xz") as archive:
    for name in (".sentivote", "models", "expected.json", "filled.xlsx", *Path().glob("*.csv")):
        archive.add(name, filter=without_owner)
