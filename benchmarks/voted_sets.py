"""Public sets as evidence: votes cast by our own labelers, or recorded ones."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import datasets
from sentivote.keys import draw, text_keys
from sentivote.labelers import make_labeler
from sentivote.labelers.encoder import Head
from sentivote.reviews import detect_languages, read_votes
from sentivote.sentiment import ALL_CLASSES, TWO_CLASSES, Mask, label_codes
from sentivote.votes import ABSTAINED, Ballots, Evidence, Vote, Voter

NLPTOWN = "hf:nlptown/bert-base-multilingual-uncased-sentiment"
RECORDED = ("yelp", "imdb", "waimai")
REPORTED_ROWS = 400  # the first of each set that people labelled; nothing is ever fitted to them


def parser(description: str) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of public data sets")
    arguments.add_argument(
        "--cache", type=Path, required=True, help="where models' outputs are kept between runs"
    )
    return arguments


@cache
def labelled(data: Path, name: str) -> pd.DataFrame:
    """The rows of a set that have gold, with `rating` from 1 to 5 or NaN."""
    table = pd.read_csv(data / datasets.FILES[name]).dropna(subset="gold")
    return table.reindex(columns=["id", "text", "rating", "gold"])


def reported_rows(data: Path, name: str) -> pd.DataFrame:
    table = labelled(data, name)
    return table[~design_rows(table["text"])] if name == "cebab" else table.head(REPORTED_ROWS)


def design_rows(identities: Sequence[str]) -> Mask:
    return draw(text_keys(identities), 0, "design rows") < 0.5


def voted(table: pd.DataFrame, panel: Sequence[str], head: Head | None = None) -> Evidence:
    """Every vote of the panel on these rows. `head` takes the place of the encoder's shipped one."""
    texts, languages = table["text"].to_numpy(object), _languages(tuple(table["text"]))
    ballots, vectors = [], None
    for spec in panel:
        labeler = _labeler(spec)
        if spec == "encoder":
            labeler.head = head or Head.read()
        asked = np.flatnonzero([labeler.knows(language) for language in languages])
        cast = Ballots.blank(labeler.voter, len(table))
        cast.labels[:] = ABSTAINED
        answers = labeler.ask(texts[asked].tolist(), list(languages[asked])) if len(asked) else []
        for row, answer in zip(asked, answers, strict=True):
            if isinstance(answer, Vote):
                cast.labels[row], cast.scores[row] = answer.label, answer.scores
                if answer.vector:
                    vectors = (
                        np.zeros((len(table), len(answer.vector)), np.int8) if vectors is None else vectors
                    )
                    vectors[row] = np.frombuffer(answer.vector, np.int8)
        ballots.append(cast)
    stars, gold = table["rating"].to_numpy(float), label_codes(table["gold"])
    return Evidence.of(ballots, stars, gold=gold, texts=texts, languages=languages, vectors=vectors)


def recorded(data: Path, name: str) -> tuple[Evidence, Mask]:
    """Real services' answers, and the rows on which settings may be chosen."""
    votes, gold = datasets.recorded(data, name)
    ids, ballots, _ = read_votes(votes)
    codes = label_codes(gold.set_index("id")["gold"].reindex(ids))
    return Evidence.of(ballots, gold=codes, classes=TWO_CLASSES), design_rows(ids)


def without_gold(evidence: Evidence) -> Evidence:
    return replace(evidence, gold=np.full(len(evidence), -1, np.int8))


def as_in_a_votes_file(ballots: Ballots, scale: str) -> Ballots:
    """With no more than a label and, if `scale` is "confidence", one number for how sure it is."""
    voter, sure = ballots.voter, np.abs(ballots.scores)
    if voter.scale == "probability":
        sure = ballots.scores @ np.equal.outer(voter.score_classes, ALL_CLASSES)
    anonymous = Voter(voter.name, voter.name, scale, ("confidence",), classes=voter.classes)
    return Ballots(anonymous, ballots.labels, sure.max(axis=1, keepdims=True))


_labeler = cache(make_labeler)


@cache
def _languages(texts: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical(detect_languages(texts))
