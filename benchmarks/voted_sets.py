"""Public sets as evidence: votes cast by our own labelers and kept in a cache folder, or recorded ones."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import datasets
from sentivote.keys import draw, text_keys
from sentivote.labelers import make_labeler
from sentivote.labelers.base import Labeler
from sentivote.reviews import detect_languages, read_votes
from sentivote.sentiment import ALL_CLASSES, POSITIVE, TWO_CLASSES, Mask, label_codes
from sentivote.votes import ABSTAINED, Ballots, Evidence, Vote, Voter

NLPTOWN = "hf:nlptown/bert-base-multilingual-uncased-sentiment"
SST2 = "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"
ZERO_SHOT = "nli:MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
SMALL_ZERO_SHOT = "nli:MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
FIVE = ("vader", "textblob", NLPTOWN, SST2, ZERO_SHOT)

RECORDED = ("yelp", "imdb", "waimai")
SAMPLED_ROWS = {"dynasent": 3000, "airline": 1000, "flipkart": 3000, "arabic": 400, "hotels": 400}


def parser(description: str) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of public data sets")
    arguments.add_argument("--cache", type=Path, required=True, help="where votes are kept between runs")
    return arguments


class VotedSets:
    """Each set comes with a mask of its design rows, to which priors and settings may be fitted."""

    def __init__(self, data: Path, cache_folder: Path) -> None:
        self.data = data
        self.cache_folder = cache_folder
        cache_folder.mkdir(parents=True, exist_ok=True)

    def load(self, name: str, panel: Sequence[str]) -> tuple[Evidence, Mask]:
        """The sets of RECORDED come with their own panel."""
        if name in RECORDED:
            return self._recorded(name)
        table = _table(self.data, name)
        evidence = Evidence.of(
            [self._ballots(name, spec) for spec in panel],
            table["rating"].to_numpy(float) if "rating" in table else None,
            texts=table["text"].to_numpy(object),
        )
        if "gold" in table:
            evidence = replace(evidence, gold=label_codes(table["gold"]))
        if name == "arabic":  # its gold was made from stars that it does not give, so they are dealt back
            higher = draw(text_keys(table["text"]), 0, "stars") < 0.5
            evidence = replace(evidence, stars=np.where(evidence.gold == POSITIVE, 4.0, 1.0) + higher)
        return evidence, design_rows(table["text"])

    def _recorded(self, name: str) -> tuple[Evidence, Mask]:
        votes, gold = datasets.recorded(self.data, name)
        ids, ballots, _ = read_votes(votes)
        codes = label_codes(gold.set_index("id")["gold"].reindex(ids))
        return Evidence.of(ballots, gold=codes, classes=TWO_CLASSES), design_rows(ids)

    def seconds_per_text(self, name: str, spec: str) -> float:
        """The processor time that the labeler took, once loaded."""
        return float(self._answers(name, spec)["seconds"].mean())

    def _ballots(self, name: str, spec: str) -> Ballots:
        answers, labeler = self._answers(name, spec), _labeler(spec)
        rows = pd.Index(answers["keys"]).get_indexer(text_keys(_table(self.data, name)["text"]))
        labels, scores = answers["labels"][rows], answers["scores"][rows]
        return Ballots(labeler.voter, labeler.relabel(labels, scores), scores)

    def _answers(self, name: str, spec: str) -> dict[str, np.ndarray]:
        """Columns with a row for each distinct text. Only what the cache lacks is asked."""
        texts, labeler = _table(self.data, name)["text"].drop_duplicates(), _labeler(spec)
        path = self.cache_folder / f"{name}-{text_keys([labeler.fingerprint])[0]}.npz"
        answers = dict(np.load(path)) if path.exists() else {}
        new = texts[~np.isin(text_keys(texts), answers.get("keys", []))].tolist()
        if new:
            asked = _ask(labeler, new)
            answers = {
                part: np.concatenate([answers.get(part, more[:0]), more]) for part, more in asked.items()
            }
            np.savez(path, **answers)
        return answers


def as_in_a_votes_file(ballots: Ballots, scale: str) -> Ballots:
    """With no more than a label and, if `scale` is "confidence", one number for how sure it is."""
    voter, sure = ballots.voter, np.abs(ballots.scores)
    if voter.scale == "probability":
        sure = ballots.scores @ np.equal.outer(voter.score_classes, ALL_CLASSES)
    anonymous = Voter(voter.name, voter.name, scale, ("confidence",), classes=voter.classes)
    return Ballots(anonymous, ballots.labels, sure.max(axis=1, keepdims=True))


_labeler = cache(make_labeler)


@cache
def _table(data: Path, name: str) -> pd.DataFrame:
    return datasets.load(data, name, SAMPLED_ROWS.get(name))


def design_rows(identities: Sequence[str]) -> Mask:
    return draw(text_keys(identities), 0, "design rows") < 0.5


def _ask(labeler: Labeler, texts: list[str]) -> dict[str, np.ndarray]:
    languages = dict(zip(texts, detect_languages(texts), strict=True))
    asked = [text for text, language in languages.items() if text.strip() and labeler.knows(language)]
    labeler.check_ready()
    start = time.process_time()
    answers = (
        dict(zip(asked, labeler.ask(asked, [languages[text] for text in asked]), strict=True))
        if asked
        else {}
    )
    seconds = time.process_time() - start
    labels = np.full(len(texts), ABSTAINED, np.int8)
    scores = np.full((len(texts), len(labeler.voter.score_names)), np.nan)
    for row, text in enumerate(texts):
        if isinstance(answer := answers.get(text), Vote):
            labels[row], scores[row] = answer.label, answer.scores
    each = np.full(len(texts), seconds / len(texts))
    return {"keys": np.array(text_keys(texts)), "labels": labels, "scores": scores, "seconds": each}
