"""A verdict as the columns that users see."""

import numpy as np
import pandas as pd

from sentivote.consensus.base import Verdict
from sentivote.consensus.majority import majority_labels, settled
from sentivote.sentiment import LABELS, NO_LABEL, PROBABILITY_COLUMNS, Codes, Status, label_names
from sentivote.votes import Evidence


def label_columns(evidence: Evidence, verdict: Verdict) -> pd.DataFrame:
    """label, confidence, p_*, status, majority and a vote_* for each voter; missing where there is none."""
    of_label = np.take_along_axis(verdict.probabilities, verdict.labels[:, None].clip(0), axis=1)[:, 0]
    return pd.DataFrame(
        {
            "label": label_names(verdict.labels),
            "confidence": np.where(verdict.labels == NO_LABEL, np.nan, of_label),
            **dict(zip(PROBABILITY_COLUMNS, verdict.probabilities.T, strict=True)),
            "status": pd.array(verdict.status, dtype="str"),
            "majority": label_names(np.where(settled(evidence), majority_labels(evidence), NO_LABEL)),
            **{f"vote_{ballots.voter.name}": label_names(ballots.labels) for ballots in evidence.ballots},
        }
    )


def with_gold(verdict: Verdict, gold: Codes) -> Verdict:
    """A person's label outranks the votes: it has probability 1, and its row is kept."""
    known = gold != NO_LABEL
    status = verdict.status.copy()
    status[known] = Status.KEPT.value
    return Verdict(
        np.where(known, gold, verdict.labels).astype(np.int8),
        np.where(known[:, None], np.eye(len(LABELS))[gold], verdict.probabilities),
        status,
    )
