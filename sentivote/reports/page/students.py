"""A trained student, from its manifest: learning curves, confusion and folds."""

from pathlib import Path

import pandas as pd

from sentivote.reports.page import plots
from sentivote.reports.page.blocks import Block, Chart, Section, Table
from sentivote.reports.page.gold import confusion_chart
from sentivote.reports.wording import counted, decimal
from sentivote.trainers.base import History
from sentivote.trainers.card import held_out_results
from sentivote.trainers.manifest import read_model_manifest, source_name
from sentivote.votes import simulated_note


def student_section(folder: Path) -> Section:
    model, name = read_model_manifest(folder), f"Student: {folder.resolve().name}"
    results, by_label = held_out_results(model)
    paragraphs = [
        f"A {model['student']} student, trained on {counted(model['rows'], 'row')} of {source_name(model)}.",
        *simulated_note(model["simulated"]),
        results,
    ]
    blocks: list[Block] = [*_learning_curves(model["history"])]
    if model["validation"]:
        blocks.append(confusion_chart(model["validation"]["confusion"], "training label", "student"))
    if len(by_label):
        blocks.append(Table("Label by label", "", by_label, half=True))
    if model["folds"]:
        runs = [
            (number, f"{run['rows']:,}", decimal(run["accuracy"], 3), decimal(run["macro_f1"], 3))
            for number, run in enumerate(model["folds"]["runs"], start=1)
        ]
        cells = pd.DataFrame(runs, columns=["Fold", "Texts", "Accuracy", "Macro-F1"])
        blocks.append(Table("Fold by fold", "", cells, half=True))
    return Section(name, name, paragraphs, blocks)


def _learning_curves(history: History) -> list[Chart]:
    if not history:
        return []
    epochs = pd.DataFrame(history).set_index("epoch")
    losses = {part: (epochs.index, epochs[f"{part}_loss"]) for part in ("training", "validation")}
    accuracy = {"validation": (epochs.index, epochs["validation_accuracy"])}
    return [
        Chart(
            "Loss", "Where the lines part, it has begun to memorise.", plots.curves(losses, "epoch", "loss")
        ),
        Chart("Accuracy", "On the held-out texts.", plots.curves(accuracy, "epoch", "accuracy")),
    ]
