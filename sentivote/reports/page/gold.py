"""The labels against people's: the evaluation table, and ROC and precision-recall curves."""

import numpy as np
import pandas as pd

from sentivote.reports.evaluation import Evaluation, evaluation, rows_to_score
from sentivote.reports.page import plots
from sentivote.reports.page.blocks import Block, Chart, Section, Table
from sentivote.reports.wording import counted, decimal, percent
from sentivote.sentiment import LABELS, PROBABILITY_COLUMNS, Codes, Floats


def gold_section(table: pd.DataFrame, gold: Codes, seed: int) -> Section:
    summary = evaluation(table, gold, seed)
    scored, _ = rows_to_score(table, gold)
    blocks: list[Block] = [
        _methods_table(summary),
        *_curves(gold[scored], table.loc[scored, PROBABILITY_COLUMNS].to_numpy(np.float64)),
    ]
    if np.any(summary["confusion"]):
        blocks.append(confusion_chart(summary["confusion"], "gold", "consensus"))
    if summary["curve"]:
        points = pd.DataFrame(summary["curve"])
        image = plots.curves(
            {"consensus": (points["share"], points["error"])}, "rows kept", "error", shares=True
        )
        blocks.append(Chart("Error against share kept", "Keeping the most confident rows first.", image))
    paragraph = f"On {counted(summary['rows'], 'row')} of the gold file."
    if fitted := summary["left_out"]["fitted"]:
        paragraph += f" Left out, because a person’s label went into the fit: {counted(fitted, 'row')}."
    return Section("Gold", "Against your gold labels", [paragraph], blocks)


def confusion_chart(confusion: list[list[int]], truth: str, guess: str) -> Chart:
    counts = pd.DataFrame(confusion, pd.Index(LABELS, name=truth), pd.Index(LABELS, name=guess))
    present = counts.any(axis="index") | counts.any(axis="columns")
    counts = counts.loc[present, present]
    shares = counts.div(counts.sum(axis="columns"), axis="index").fillna(0)
    signed = shares * (2 * np.eye(len(shares)) - 1)  # mistakes take the other colour
    note = "Counts, shaded by their share of the row."
    return Chart("Confusion", note, plots.matrix(signed, counts.map("{:,}".format)))


def _methods_table(summary: Evaluation) -> Table:
    methods = pd.DataFrame(summary["methods"])
    cells = {
        "Method": methods["method"],
        "Rows": methods["rows"].map("{:,}".format),
        "Accuracy": methods["accuracy"].map(percent),
        "95% interval": methods["accuracy_low"].map(percent) + " – " + methods["accuracy_high"].map(percent),
        "Macro-F1": methods["macro_f1"].map(decimal),
        **{f"F1 {label}": methods[f"f1_{label}"].map(decimal) for label in LABELS if summary["gold"][label]},
        "MCC": methods["mcc"].map(decimal),
        "Calibration error": methods["ece"].map(lambda error: decimal(error, 3)),
        "Answered": methods["answered"].map(percent),
        "Accuracy if answered": methods["accuracy_if_answered"].map(percent),
    }
    return Table("", " ".join(summary["notes"]), pd.DataFrame(cells))


def _curves(gold: Codes, probabilities: Floats) -> list[Chart]:
    from sklearn import metrics

    known = np.isfinite(probabilities).all(axis=1)
    roc, precision_recall = {}, {}
    areas, precisions = [], []
    for code, label in enumerate(LABELS):
        truth, score = gold[known] == code, probabilities[known, code]
        if truth.any() and not truth.all():
            roc[label] = metrics.roc_curve(truth, score)[:2]
            precision, recall, _ = metrics.precision_recall_curve(truth, score)
            precision_recall[label] = (recall[:-1], precision[:-1])  # the last point is only a convention
            areas.append(f"{label} {metrics.roc_auc_score(truth, score):.3f}")
            precisions.append(f"{label} {metrics.average_precision_score(truth, score):.3f}")
    if not roc:
        return []
    return [
        Chart(
            "ROC",
            f"Each label against the rest. Areas: {', '.join(areas)}.",
            plots.curves(roc, "false positive rate", "true positive rate", shares=True),
        ),
        Chart(
            "Precision and recall",
            f"Average precision: {', '.join(precisions)}.",
            plots.curves(precision_recall, "recall", "precision", shares=True),
        ),
    ]
