"""The quality of `learned`, pinned on real models' votes. `record_votes.py` records them anew."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.voted_sets import RECORDED, recorded, without_gold
from sentivote.consensus import make_consensus
from sentivote.consensus.labels import labels_from_votes
from sentivote.reviews import detect_languages
from sentivote.sentiment import ALL_CLASSES, LABELS, NEGATIVE, NEUTRAL, Status, label_codes
from sentivote.settings import Settings
from sentivote.votes import Ballots, Evidence, Voter
from tests.consensus.record_votes import HERE, reviews

REVIEWS = reviews()
GOLD, SAMPLE, HARD = label_codes(REVIEWS["gold"]), slice(400), slice(400, None)
PUBLIC_DATA = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture(scope="module")
def rated():
    ballots = [
        Ballots(Voter.from_dict(one["voter"]), np.array(one["labels"], np.int8), np.array(one["scores"]))
        for one in json.loads((HERE / "recorded_votes.json").read_text())
    ]
    languages = pd.Categorical(detect_languages(REVIEWS["text"]))
    return Evidence.of(ballots, REVIEWS["rating"].to_numpy(float), languages=languages)


@pytest.fixture(scope="module")
def unrated(rated):
    return replace(rated, stars=rated.stars * np.nan).take(SAMPLE)


def decide(evidence):
    return make_consensus("learned").fit(evidence).decide(evidence)


def error(labels):
    return (labels != GOLD[SAMPLE]).mean()


def with_llm(evidence, labels, scores=np.nan):
    voter = Voter("llm", "llm", "probability", LABELS, ALL_CLASSES)
    votes = Ballots(voter, labels.astype(np.int8), np.zeros((len(labels), 3)) + scores)
    return replace(evidence, ballots=(*evidence.ballots, votes))


def garbled(share):
    chance = np.random.default_rng(0)
    return np.where(chance.random(400) < share, (GOLD[SAMPLE] + chance.integers(1, 3, 400)) % 3, GOLD[SAMPLE])


def test_without_stars_the_panel_is_mostly_right_and_knows_its_error(unrated):
    verdict = decide(unrated)
    assert (
        error(verdict.labels) < 0.215
    )  # a fifth of the sample is neutral, and many complaints are bare facts
    assert (verdict.labels[GOLD[SAMPLE] == NEUTRAL] == NEUTRAL).mean() > 0.25
    assert (verdict.labels == NEGATIVE).mean() == pytest.approx((GOLD[SAMPLE] == NEGATIVE).mean(), abs=0.04)
    kept = verdict.status == Status.KEPT
    stated = 1 - verdict.probabilities[kept].max(axis=1).mean()
    assert stated == pytest.approx((verdict.labels != GOLD[SAMPLE])[kept].mean(), abs=0.04)


def test_stars_help_and_the_rows_that_they_decided_are_marked(rated, unrated):
    every = np.ones(400, bool)
    labels = labels_from_votes(rated.take(SAMPLE), Settings(), every, every)
    assert error(labels.verdict.labels) < 0.05
    by_stars = (labels.columns["decided_by"] == "stars").sum()
    assert 10 < by_stars < 80
    assert f"decided {by_stars} of the labels" in labels.notes[-1]
    assert labels.counts["by_language"]["en"]["rows"] > 340


def test_plain_reviews_in_many_languages_are_right_and_a_clear_text_overrules_its_stars(rated):
    verdict = decide(rated.take(HARD))
    assert (verdict.labels != GOLD[HARD]).sum() <= 1
    assert list(verdict.status[-2:]) == [Status.RATING_CONFLICT] * 2


def test_gold_picked_for_doubt_does_the_other_rows_no_harm(unrated):
    before = decide(unrated)
    hardest, others = np.split(before.probabilities.max(axis=1).argsort(), [100])
    taught = make_consensus("learned").fit(unrated, replace(unrated, gold=GOLD[SAMPLE]).take(hardest))
    errors = [(verdict.labels != GOLD[SAMPLE])[others].mean() for verdict in (taught.decide(unrated), before)]
    assert errors[0] <= errors[1]


def test_a_strong_llm_leads(unrated):
    llm = garbled(0.02)
    assert error(decide(with_llm(unrated, llm)).labels) < error(llm) + 0.015


@pytest.mark.parametrize("llm", [garbled(0.3), garbled(0.6), np.full(400, 2)])
def test_a_weak_llm_does_not(unrated, llm):
    assert error(decide(with_llm(unrated, llm)).labels) < error(decide(unrated).labels) + 0.01


def test_an_llms_probabilities_say_when_to_follow_it(unrated):
    llm = garbled(0.2)
    sure = np.where(llm == GOLD[SAMPLE], 0.98, 0.36)[:, None]
    scores = np.where(np.eye(3)[llm], sure, (1 - sure) / 2)
    without = error(decide(with_llm(unrated, llm)).labels)
    assert error(decide(with_llm(unrated, llm, scores)).labels) < without - 0.02


@pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="needs the benchmarks' public data")
def test_real_services_recorded_answers():
    sets = [recorded(PUBLIC_DATA, name)[0] for name in RECORDED]
    assert np.mean([(decide(without_gold(one)).labels != one.gold).mean() for one in sets]) < 0.098
