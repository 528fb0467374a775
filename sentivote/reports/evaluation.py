"""Against gold: the stars alone, each labeler, the majority and the consensus, on the same rows."""

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from sentivote.consensus.statuses import contradicts_stars
from sentivote.errors import InputError
from sentivote.metrics import (
    bootstrap_interval,
    calibration_bins,
    classification_metrics,
    paired_bootstrap,
    share_interval,
)
from sentivote.reviews.labels_file import vote_columns
from sentivote.sentiment import (
    LABELS,
    NEGATIVE,
    NEUTRAL,
    NO_LABEL,
    POSITIVE,
    PROBABILITY_COLUMNS,
    TWO_CLASSES,
    Codes,
    Floats,
    Mask,
    Status,
    label_codes,
    star_labels,
)
from sentivote.text_traits import text_traits
from sentivote.votes import ABSTAINED

SHARES_KEPT = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
_OWN_METHODS = ("stars", "majority", "consensus", "student")


Figures = dict[str, str | float | None]


class Slice(TypedDict):
    slice: str
    rows: int
    accuracy: dict[str, float | None]


class Evaluation(TypedDict):
    rows: int
    left_out: dict[str, int]
    gold: dict[str, int]
    subject: str
    methods: list[Figures]
    confusion: list[list[int]]
    calibration: list[dict[str, float]]
    curve: list[dict[str, float]]
    kept: list[Figures]
    slices: list[Slice]
    notes: list[str]


def evaluation(labels: pd.DataFrame, gold: Codes, seed: int = 0) -> Evaluation:
    """`labels` is a snapshot's table, or a labels file with a snapshot's `_stars` and `_counted`."""
    scored, left_out = rows_to_score(labels, gold)
    votes = {
        f"vote_{name}" if name in _OWN_METHODS else name: cast for name, cast in vote_columns(labels).items()
    }
    labels, gold, sampled = labels[scored], gold[scored], _fair_to_labelers(labels)[scored]
    stars = labels["_stars"].to_numpy(np.float64)
    subject = "consensus" if "majority" in labels else "student"
    probabilities = labels.reindex(columns=PROBABILITY_COLUMNS).to_numpy(np.float64)
    baselines = {name: label_codes(cast[scored]) for name, cast in votes.items()}
    if "majority" in labels:
        baselines["majority"] = label_codes(labels["majority"])
    methods = {"stars": star_labels(stars)} if np.isfinite(stars).any() else {}
    methods |= (baselines if sampled.any() else {}) | {subject: label_codes(labels["label"])}
    notes = []
    if set(np.unique(gold)) == set(TWO_CLASSES) and any(NEUTRAL in codes for codes in methods.values()):
        notes.append("Gold has no neutral rows, so a neutral label counts as wrong.")
        if NEUTRAL in methods[subject] and np.isfinite(probabilities).any():
            methods[f"{subject}, two classes"] = _likelier_pole(probabilities)
            notes.append(f"'{subject}, two classes' takes the likelier of negative and positive instead.")
    if baselines and not sampled.all():
        notes.append(
            "Not every labeler was asked about every row, so the labelers and the majority are scored only "
            f"on the gold rows that were drawn at random for every vote: {sampled.sum():,}. To score them on "
            "all, label with --ask-all."
        )
    # No gold leaves a row out of a method's figures.
    truths = {name: np.where(sampled, gold, NO_LABEL) if name in baselines else gold for name in methods}
    if any(NO_LABEL in codes[truths[name] != NO_LABEL] for name, codes in methods.items()):
        notes.append(
            "A row with no label, as after an abstention or a tie, counts as wrong. The accuracy if answered "
            "leaves such rows out."
        )

    return {
        "rows": len(gold),
        "left_out": left_out,
        "gold": dict(zip(LABELS, np.bincount(gold, minlength=len(LABELS)).tolist(), strict=True)),
        "subject": subject,
        "methods": [
            _figures(
                name, truths[name], codes, methods[subject], probabilities if name == subject else None, seed
            )
            for name, codes in methods.items()
        ],
        "confusion": classification_metrics(gold, methods[subject])["confusion"],
        "calibration": calibration_bins(gold, methods[subject], probabilities),
        "curve": _error_curve(gold, methods[subject], probabilities),
        "kept": _kept(labels, truths, stars, methods, subject),
        "slices": _slices(_texts(labels), truths, methods),
        "notes": notes,
    }


def _fair_to_labelers(labels: pd.DataFrame) -> Mask:
    """Where votes were skipped, the later labelers saw mostly the hard rows, and only the sample is fair."""
    if "panel_sample" in labels:
        return np.asarray(labels["panel_sample"].eq(True))
    # A snapshot of release 0.1.0 has no such column.
    lacking = (labels.filter(regex="^_answer_") < ABSTAINED).any(axis="columns") & (_texts(labels) != "")
    return np.asarray(labels["_sampled"] & ~lacking if lacking.any() else ~lacking)


def _texts(labels: pd.DataFrame) -> pd.Series:
    return labels.get("text", pd.Series("", index=labels.index)).fillna("")


def rows_to_score(labels: pd.DataFrame, gold: Codes) -> tuple[Mask, dict[str, int]]:
    """The rows that can be scored fairly, and how many are left out for each reason."""
    texts, known = _texts(labels), gold != NO_LABEL
    counted = labels["_counted"].to_numpy(bool)
    fitted = np.asarray(labels.get("fitted", False), bool) | (np.asarray(labels.get("_gold", NO_LABEL)) >= 0)
    fitted = np.broadcast_to(fitted, len(labels))
    # Every copy of a fitted review is as good as fitted.
    copied = texts[~counted & (texts != "")]
    fitted = fitted | texts.isin(copied[copied.isin(texts[fitted])]).to_numpy()

    candidates = np.flatnonzero(known & ~fitted)
    ranked = candidates[np.argsort(~counted[candidates], kind="stable")]
    repeats = texts.iloc[ranked].duplicated().to_numpy() | labels["id"].iloc[ranked].duplicated().to_numpy()
    scored = np.zeros(len(labels), bool)
    scored[ranked] = counted[ranked] | ~repeats
    if not scored.any():
        raise InputError(
            f"All {known.sum():,} rows that have gold were used for fitting or training, so none can be "
            "scored fairly. Evaluate on other gold rows, or make the labels again without --gold."
        )
    left_out = {"no_gold": ~known, "fitted": known & fitted, "repeats": known & ~fitted & ~scored}
    return scored, {reason: int(rows.sum()) for reason, rows in left_out.items()}


def _likelier_pole(probabilities: Floats) -> Codes:
    lean = probabilities[:, POSITIVE] - probabilities[:, NEGATIVE]
    return np.select([lean < 0, lean > 0], TWO_CLASSES, NO_LABEL).astype(np.int8)


def _figures(
    name: str, gold: Codes, codes: Codes, subject: Codes, probabilities: Floats | None, seed: int
) -> Figures:
    metrics = classification_metrics(gold, codes, probabilities)
    rows, right = metrics["rows"], int(np.trace(metrics["confusion"]))
    answered = rows - metrics["unlabelled"]
    lead = paired_bootstrap(gold, subject, codes, seed=seed)
    return {
        "method": name,
        "rows": rows,
        **_with_interval("accuracy", metrics["accuracy"], *share_interval(right, rows)),
        **_with_interval("macro_f1", metrics["macro_f1"], *bootstrap_interval(gold, codes, "macro_f1", seed)),
        **{f"f1_{label}": metrics["per_class"].get(label, {}).get("f1") for label in LABELS},
        "mcc": metrics["mcc"],
        "ece": metrics["ece"],
        "answered": answered / rows,
        "accuracy_if_answered": right / answered if answered else None,
        **_with_interval("lead", lead["difference"], lead["low"], lead["high"]),
    }


def _with_interval(name: str, value: float, low: float, high: float) -> Figures:
    return {name: value, f"{name}_low": float(low), f"{name}_high": float(high)}


def _error_curve(gold: Codes, codes: Codes, probabilities: Floats) -> list[dict[str, float]]:
    """The error of the most confident rows. Equally confident rows share their errors, in any order."""
    if not np.isfinite(probabilities).any():
        return []
    confidence = np.nan_to_num(probabilities[np.arange(len(codes)), codes]) * (codes != NO_LABEL)
    doubts, level = np.unique(-confidence, return_inverse=True)
    kept, wrong = np.bincount(level).cumsum(), np.bincount(level, codes != gold).cumsum()
    return [
        {
            "share": share,
            "error": float(np.interp(share * len(gold), [0, *kept], [0, *wrong]) / (share * len(gold))),
            "confidence": abs(float(doubts[np.searchsorted(kept, share * len(gold))])),
        }
        for share in SHARES_KEPT
    ]


def _kept(
    labels: pd.DataFrame, truths: dict[str, Codes], stars: Floats, methods: dict[str, Codes], subject: str
) -> list[Figures]:
    """The rows that the paper's filter would keep, and those that the file's statuses do."""
    kept = {}
    if "majority" in methods:
        kept["majority"] = (methods["majority"] != NO_LABEL) & ~contradicts_stars(methods["majority"], stars)
    if "status" in labels:
        kept[subject] = (labels["status"] == Status.KEPT.value).to_numpy()
    figures: list[Figures] = []
    for name, rows in kept.items():
        known = truths[name] != NO_LABEL
        count, wrong = int((rows & known).sum()), int((methods[name] != truths[name])[rows & known].sum())
        if count:
            error = _with_interval("error", wrong / count, *share_interval(wrong, count))
            figures.append({"method": name, "share": count / int(known.sum()), **error})
    return figures


def _slices(texts: pd.Series, truths: dict[str, Codes], methods: dict[str, Codes]) -> list[Slice]:
    def accuracy(name: str, rows: Mask) -> float | None:
        right = (methods[name] == truths[name])[rows & (truths[name] != NO_LABEL)]
        return float(right.mean()) if len(right) else None

    return [
        {
            "slice": trait,
            "rows": int(rows.sum()),
            "accuracy": {name: accuracy(name, rows) for name in methods},
        }
        for trait, rows in text_traits(texts.to_numpy(object)).items()
        if rows.any()
    ]
