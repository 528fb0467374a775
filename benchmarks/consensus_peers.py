"""Other libraries' label models. Each takes a (rows, voters) matrix of classes from 0; -1 is no vote."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label
from crowdkit.aggregation import DawidSkene
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from snorkel.labeling.model import LabelModel

from sentivote.sentiment import LABELS, Floats, star_labels
from sentivote.votes import Evidence


def fit_snorkel(votes: np.ndarray, classes: int) -> LabelModel:
    model = LabelModel(cardinality=classes, verbose=False)
    model.fit(votes, seed=0, progress_bar=False)
    return model


def snorkel(votes: np.ndarray, classes: int) -> Floats:
    return fit_snorkel(votes, classes).predict_proba(votes)


def long_table(votes: np.ndarray) -> pd.DataFrame:
    task, worker = np.nonzero(votes >= 0)
    return pd.DataFrame({"task": task, "worker": worker, "label": votes[task, worker]})


def dawid_skene(votes: np.ndarray, classes: int) -> Floats:
    chances = DawidSkene().fit_predict_proba(long_table(votes))
    return chances.reindex(index=range(len(votes)), columns=range(classes), fill_value=1 / classes).to_numpy()


def crowdlab(votes: np.ndarray, classes: int, texts: np.ndarray) -> Floats:
    """With a cross-validated TF-IDF classifier. Its label and quality score are spread as probabilities."""
    table = pd.DataFrame(np.where(votes >= 0, votes, np.nan))
    features = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit_transform(texts)
    guesses = cross_val_predict(
        LogisticRegression(C=10, max_iter=300),
        features,
        get_majority_vote_label(table),
        method="predict_proba",
    )
    quality = get_label_quality_multiannotator(
        table, guesses, return_annotator_stats=False, return_detailed_quality=False, verbose=False
    )["label_quality"]
    sure = quality["consensus_quality_score"].to_numpy().clip(1 / classes + 1e-6)[:, None]
    chosen = quality["consensus_label"].to_numpy()[:, None] == np.arange(classes)
    return np.where(chosen, sure, (1 - sure) / (classes - 1))


def peer_probabilities(evidence: Evidence) -> Iterator[tuple[str, Floats]]:
    """Each peer's (rows, 3) probabilities, also with the stars as one more voter where there are any."""
    classes = list(evidence.classes)
    peers: dict[str, Callable[..., Floats]] = {"Snorkel": snorkel, "crowd-kit": dawid_skene}
    if evidence.texts is not None:
        peers["cleanlab"] = partial(crowdlab, texts=evidence.texts)
    panels = {"": evidence.labels}
    if not np.isnan(evidence.stars).all():
        panels[" + stars"] = np.column_stack([evidence.labels, star_labels(evidence.stars)])
    for name, peer in peers.items():
        for suffix, labels in panels.items():
            chances = np.zeros((len(evidence), len(LABELS)))
            chances[:, classes] = peer(
                np.where(labels >= 0, np.searchsorted(classes, labels), -1), len(classes)
            )
            yield name + suffix, chances


def supervised(evidence: Evidence, taught: np.ndarray) -> np.ndarray:
    """Labels by logistic regression on all scores and the stars, fitted to the gold of `taught` rows."""
    scores = np.nan_to_num(np.column_stack([*(one.scores for one in evidence.ballots), evidence.stars]))
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
    return model.fit(scores[taught], evidence.gold[taught]).predict(scores)
