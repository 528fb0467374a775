"""Refit what ships: the encoder's head, and the calibration of each kind of voter.

python -m benchmarks.fit_weights DATA_FOLDER --cache FOLDER

Both are fitted with each set's own class shares as an offset, so that they learn from the texts and not
from how the sets were put together. The calibration sees each set through a head that has not seen it.
"""

import json
from collections import Counter
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.datasets import FIT_SETS
from benchmarks.model_cache import cached_models
from benchmarks.voted_sets import REPORTED_ROWS, design_rows, labelled, parser, voted
from sentivote.consensus import learned
from sentivote.consensus.learned import model
from sentivote.consensus.learned.opinions import Calibrations, shipped_calibrations
from sentivote.consensus.learned.panel_model import PanelModel
from sentivote.inference import embed
from sentivote.keys import draw, text_keys
from sentivote.labelers import encoder
from sentivote.labelers.emoji import with_emoji_in_words
from sentivote.labelers.encoder import OUTPUTS, Head, as_bytes, spellings
from sentivote.options import DEFAULT_PANEL
from sentivote.votes import Evidence

WRITTEN = Path(__file__).parents[1] / "data" / "written_reviews.csv"
HEAD_SETS = (*FIT_SETS, "cebab", "dynasent", "written sample", "written")
CALIBRATION_SETS = HEAD_SETS[:-1]
NEUTRAL_MEANS_MIXED = ("ar_hotels_semeval16", "tl_products_firecs", "cebab")
# A voter must also be calibrated where it stands alone.
PANELS = {DEFAULT_PANEL: 1.0, **{(spec,): 0.2 for spec in DEFAULT_PANEL}}

_HEAD_PENALTY, _WEIGHT_OF_WRITTEN = 2000.0, 0.5
_CALIBRATION_ROWS, _CALIBRATION_PENALTY = 300, 0.002
ROMANISED, _WORD_PENALTY, _OWN_RATIO = "hi-Latn", 0.5, 0.5
_LEAST_SHARE = 0.02
_FITTED_KINDS = ("encoder", "mdeberta", "probability", "polarity")


def training_rows(data: Path, name: str) -> pd.DataFrame:
    if name in ("written", "written sample", ROMANISED):
        table = pd.read_csv(WRITTEN).rename(columns={"label": "gold"})
        sampled = draw(text_keys(table["text"]), 0, "calibration") < _CALIBRATION_ROWS / len(table)
        parts = np.select([table["language"] == ROMANISED, sampled], [ROMANISED, "written sample"], "written")
        return table[parts == name]
    table = labelled(data, name)
    if name in FIT_SETS:
        return table[REPORTED_ROWS : 1500 if name.startswith("ar_") else 2400]  # its reviews are long
    return table[design_rows(table["text"])] if name == "cebab" else table


def calibration_rows(data: Path, name: str) -> pd.DataFrame:
    return training_rows(data, name).head(600 if name == "cebab" else _CALIBRATION_ROWS)


@cache
def _lessons(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    table = training_rows(data, name)
    vectors = as_bytes(embed(Head.read().encoder, list(map(with_emoji_in_words, table["text"])))).astype(
        np.float32
    )
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), _states(table, name)


def _states(table: pd.DataFrame, name: str) -> np.ndarray:
    states = table["gold"].replace("neutral", "mixed" if name in NEUTRAL_MEANS_MIXED else "no opinion")
    return np.equal.outer(states.to_numpy(object), list(OUTPUTS)).astype(np.float32)


@cache
def fit_head(data: Path, without: frozenset[str] = frozenset()) -> Head:
    lessons = {name: _lessons(data, name) for name in HEAD_SETS if name not in without}
    vectors, truth = (np.vstack(part) for part in zip(*lessons.values(), strict=True))
    offsets = np.vstack([np.log(own.mean(axis=0) + _LEAST_SHARE) + 0 * own for _, own in lessons.values()])
    weights = np.concatenate(
        [
            np.full(len(own), _WEIGHT_OF_WRITTEN if name.startswith("written") else 1, np.float32)
            for name, (_, own) in lessons.items()
        ]
    )[:, None]
    centre, spread = vectors.mean(axis=0), vectors.std()
    vectors = (vectors - centre) / spread
    # Whitened by a guess at the curvature, L-BFGS needs a dozen steps and not hundreds.
    sizes, axes = np.linalg.eigh(0.12 * 6 * vectors[::6].T @ vectors[::6])
    whitening = (axes / np.sqrt(sizes + _HEAD_PENALTY)).astype(np.float32)
    bias_scale = (0.12 * len(vectors)) ** -0.5

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers = flat.reshape(-1, len(OUTPUTS)).astype(np.float32)
        return whitening @ numbers[:-1], bias_scale * numbers[-1]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, biases = unpacked(flat)
        logs = log_softmax(vectors @ slopes + biases + offsets, axis=1)
        errors = (np.exp(logs) - truth) * weights
        gradient = [
            whitening.T @ (vectors.T @ errors + _HEAD_PENALTY * slopes),
            bias_scale * errors.sum(axis=0),
        ]
        misfit = -(logs * truth * weights).sum(dtype=float)
        return misfit + _HEAD_PENALTY / 2 * (slopes**2).sum(), np.vstack(gradient).ravel().astype(float)

    start = np.zeros((vectors.shape[1] + 1) * len(OUTPUTS))
    slopes, biases = unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 12}).x)
    slopes = slopes.astype(float) / spread
    biases = biases - centre @ slopes + np.log(model.USUAL_SHARES[model.UNRATED])
    numbers = {"weights": slopes.T.round(3).tolist(), "biases": biases.round(3).tolist(), "words": {}}
    head = Head.read().model_copy(update=numbers)
    return head.model_copy(update={"words": _word_weights(head, data)})


def _word_weights(head: Head, data: Path) -> dict[str, list[float]]:
    """What the head gets wrong on romanised Hindi, learned from the words that no other language has."""
    texts = [with_emoji_in_words(text) for text in training_rows(data, ROMANISED)["text"]]
    counts = Counter(word for text in texts for word in spellings(text))
    elsewhere = _words_elsewhere(data)
    words = sorted(
        word for word, count in counts.items() if count > 1 and count > _OWN_RATIO * elsewhere[word]
    )
    features = CountVectorizer(analyzer=spellings, vocabulary=words).transform(texts)
    vectors, truth = _lessons(data, ROMANISED)
    known = head.logits(vectors, texts)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(known + features @ flat.reshape(-1, len(OUTPUTS)), axis=1)
        gradient = (features.T @ (np.exp(logs) - truth)).ravel() + _WORD_PENALTY * flat
        return -(logs * truth).sum() + _WORD_PENALTY / 2 * flat @ flat, gradient

    best = minimize(loss, np.zeros(len(words) * len(OUTPUTS)), jac=True, method="L-BFGS-B").x
    return dict(zip(words, best.reshape(-1, len(OUTPUTS)).round(2).tolist(), strict=True))


@cache
def _words_elsewhere(data: Path) -> Counter:
    others = training_rows(data, "written")["text"]
    texts = [*others, *labelled(data, "dynasent")["text"], *labelled(data, "goemotions")["text"]]
    return Counter(word for text in texts for word in spellings(text))


def _with_numbers(numbers: np.ndarray) -> Calibrations:
    calibrations, supply = dict(shipped_calibrations()), iter(numbers.tolist())
    for kind in _FITTED_KINDS:
        old = calibrations[kind]
        lines = {
            part: [next(supply) for _ in getattr(old, part)] for part in ("polarity", "mixed", "no_opinion")
        }
        calibrations[kind] = replace(old, **lines)
    return calibrations


def _design(evidence: Evidence, count: int) -> np.ndarray:
    """(rows, 3, count): with trust held at the shipped calibration's, the pooled logits are linear."""
    evidence = evidence.take((evidence.labels >= 0).any(axis=1))
    fitted = PanelModel.fitted(evidence, shipped_calibrations())
    kinds = {id(one): kind for kind, one in shipped_calibrations().items()}
    columns = []
    for unit in np.eye(count):
        calibrations = _with_numbers(unit)
        pooled = tuple(
            replace(one, calibration=calibrations[kinds[id(one.calibration)]]) for one in fitted.pooled
        )
        seen = replace(fitted, pooled=pooled).observe(evidence)
        columns.append(np.log(model.pooled_likelihood(seen, fitted.languages[""])).T)
    return np.stack(columns, axis=2)


def fit_calibrations(data: Path, without: frozenset[str] = frozenset()) -> Calibrations:
    shipped = shipped_calibrations()
    count = sum(
        len(shipped[kind].polarity + shipped[kind].mixed + shipped[kind].no_opinion) for kind in _FITTED_KINDS
    )
    designs, offsets, truths, weights = [], [], [], []
    for name in sorted(set(CALIBRATION_SETS) - without):
        table = calibration_rows(data, name).assign(rating=np.nan)
        everyone = voted(table, DEFAULT_PANEL, fit_head(data, without | {name}))
        for panel, weight in PANELS.items():
            evidence = replace(
                everyone, ballots=tuple(one for one in everyone.ballots if one.voter.name in panel)
            )
            truth = _states(table, name)[(evidence.labels >= 0).any(axis=1)]
            if len(truth):
                designs.append(_design(evidence, count))
                offsets.append(np.log(_states(table, name).mean(axis=0) + _LEAST_SHARE) + 0 * truth)
                truths.append(truth)
                weights.append(np.full((len(truth), 1), weight / len(table)))
    design, offset, truth, weight = map(np.concatenate, (designs, offsets, truths, weights))

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(design @ numbers + offset, axis=1)
        gradient = (
            np.tensordot((np.exp(logs) - truth) * weight, design, 2) + 2 * _CALIBRATION_PENALTY * numbers
        )
        return -(logs * truth * weight).sum() + _CALIBRATION_PENALTY * numbers @ numbers, gradient

    return _with_numbers(minimize(loss, np.zeros(count), jac=True).x.round(2))


def main() -> None:
    arguments = parser(__doc__).parse_args()
    with cached_models(arguments.cache):
        head, calibrations = fit_head(arguments.data), fit_calibrations(arguments.data)
    Path(encoder.__file__).with_name(encoder.SHIPPED_HEAD).write_text(head.model_dump_json() + "\n")
    lines = ",\n".join(f' "{kind}": {json.dumps(asdict(one))}' for kind, one in calibrations.items())
    Path(learned.__file__).with_name("calibration.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
