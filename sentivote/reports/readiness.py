"""Whether a snapshot's kept labels are many enough, and right enough, to train on."""

import pandas as pd

from sentivote.reports.error_rate import LabelError, labelled_reviews
from sentivote.reports.wording import counted, percent
from sentivote.sentiment import Status

# With a few hundred texts every student is weak, and a student repeats the mistakes of its labels.
FEWEST_TEXTS, FEWEST_OF_A_SECOND_LABEL = 500, 50
# By the figure's source. The consensus's own estimate misses the mistakes that the labelers share.
MOST_ERROR = {"sample": 0.2, "model": 0.15}


def too_few(table: pd.DataFrame) -> str | None:
    rows = labelled_reviews(table)
    texts = rows[rows["status"] == Status.KEPT].drop_duplicates("_key")["label"].value_counts()
    if texts.sum() < FEWEST_TEXTS:
        return f"With {counted(texts.sum(), 'distinct kept text')}, the labels are too few to train on."
    if texts.iloc[1:2].sum() < FEWEST_OF_A_SECOND_LABEL:
        return f"Nearly all kept labels are {texts.index[0]}; the others are too few to train on."
    return None


def too_wrong(error: LabelError | None) -> str | None:
    if error and error["kept"] and (rate := error["kept"]["rate"]) > MOST_ERROR[error["source"]]:
        return f"About {percent(rate)} of the kept labels are wrong, which is too many to train on."
    return None
