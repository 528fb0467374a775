"""A trained student, from its manifest: learning curves, confusion and folds."""

from typing import Any

import pandas as pd

from sentivote.reports.page import plots
from sentivote.reports.page.blocks import Block, Chart, Section, Table
from sentivote.reports.page.gold import confusion_chart
from sentivote.reports.wording import counted, decimal, percent

_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def student_section(name: str, manifest: dict[str, Any]) -> Section:
    validation, folds = manifest["validation"], manifest["folds"]
    source = manifest["source"].get("file") or f"snapshot {manifest['source']['snapshot']}"
    paragraphs = [
        f"A {manifest['student']} student, trained on {counted(manifest['rows'], 'row')} of {source}."
    ]
    if manifest["simulated"]:
        paragraphs.append("Some of its teachers were mocks or emulators.")
    blocks: list[Block] = [*_learning_curves(manifest["history"])]
    if validation:
        paragraphs.append(
            f"It matches {percent(validation['accuracy'])} of the labels of {validation['rows']:,} held-out "
            "texts. That measures how well it follows its teachers, not how right it is."
        )
        blocks.append(confusion_chart(validation["confusion"], "teachers", "student"))
    if folds:
        blocks += _folds(folds)
    return Section(f"Student: {name}", f"Student: {name}", paragraphs, blocks)


def _learning_curves(history: list[dict[str, Any]]) -> list[Chart]:
    if not history:
        return []
    epochs = pd.DataFrame(history).set_index("epoch").astype(float)
    losses = {part: (epochs.index, epochs[f"{part}_loss"]) for part in ("training", "validation")}
    accuracy = {"validation": (epochs.index, epochs["validation_accuracy"])}
    return [
        Chart(
            "Loss",
            "Where the lines part, it has begun to memorise.",
            plots.curves(losses, "epoch", "loss", shares=False),
        ),
        Chart(
            "Accuracy", "On the held-out texts.", plots.curves(accuracy, "epoch", "accuracy", shares=False)
        ),
    ]


def _folds(folds: dict[str, Any]) -> list[Table]:
    def spread(figure: dict[str, float]) -> str:
        return f"{decimal(figure['mean'], 3)} ± {decimal(figure['sd'], 3)}"

    classes = pd.DataFrame(
        {"Label": label, **{title: spread(figures[measure]) for measure, title in _MEASURES.items()}}
        for label, figures in folds["per_class"].items()
    )
    runs = pd.DataFrame(
        {
            "Fold": number,
            "Rows": f"{run['rows']:,}",
            "Accuracy": decimal(run["accuracy"], 3),
            "Macro F1": decimal(run["macro_f1"], 3),
        }
        for number, run in enumerate(folds["runs"], start=1)
    )
    overall = f"Accuracy {spread(folds['accuracy'])}; macro F1 {spread(folds['macro_f1'])}."
    return [
        Table(f"Over {folds['count']} folds", "Mean and standard deviation.", classes, half=True),
        Table("Fold by fold", overall, runs, half=True),
    ]
