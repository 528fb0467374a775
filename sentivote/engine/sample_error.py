"""The error of a snapshot's labels, measured on the random sample that a person has labelled."""

import numpy as np

from sentivote.engine.snapshots import verdict_given
from sentivote.keys import draw
from sentivote.reports.error_rate import LabelError, measured_error
from sentivote.reports.review.choosing import population, sample_so_far
from sentivote.sentiment import NO_LABEL
from sentivote.store.ledger import Ledger
from sentivote.store.snapshot import Snapshot

FOLDS = 5


def sample_error(snapshot: Snapshot, ledger: Ledger) -> LabelError | None:
    """Each fold of the sample is labelled by a consensus fitted without that fold's answers."""
    table = snapshot.table
    gold = table["_gold"].to_numpy(np.int8)
    asked: dict[int, list[str]] = {}
    for seed, key in ledger.sample(population(snapshot)):
        asked.setdefault(seed, []).append(key)
    in_sample = np.zeros(len(table), bool)
    for seed, keys in asked.items():
        rows = sample_so_far(table, seed, keys)
        # For an older snapshot, the sample ends where the answers of later sheets begin.
        in_sample[rows[np.logical_and.accumulate(gold[rows] != NO_LABEL)]] = True
    if not in_sample.any():
        return None

    folds = (draw(table["_key"], 0, "review folds") * FOLDS).astype(int)
    answered = table["_key"].isin(table["_key"][in_sample]).to_numpy()
    verdicts, answers = [], []
    for fold in np.unique(folds[in_sample]):
        hidden = answered & (folds == fold)
        verdicts.append(
            verdict_given(snapshot, np.where(hidden, NO_LABEL, gold).astype(np.int8), hidden & in_sample)
        )
        answers.append(gold[hidden & in_sample])
    return measured_error(
        np.concatenate([verdict.labels for verdict in verdicts]),
        np.concatenate([verdict.status for verdict in verdicts]),
        np.concatenate(answers),
    )
