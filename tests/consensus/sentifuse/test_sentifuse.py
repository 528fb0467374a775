from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from sentivote import InputError
from sentivote.consensus import make_consensus
from sentivote.consensus.sentifuse.standard import Standardiser
from sentivote.sentiment import NEGATIVE, NEUTRAL, NO_LABEL, POSITIVE, TWO_CLASSES
from sentivote.votes import ABSTAINED, Ballots, Evidence, Voter


def polar(name, scores, kind="other"):
    scores = np.array(scores, float)
    labels = np.select([scores < 0, scores == 0, scores > 0], [0, 1, 2], ABSTAINED).astype(np.int8)
    return Ballots(Voter(name, kind, "polarity", ("polarity",)), labels, scores[:, None])


def confident(labels, confidences):
    voter = Voter("service", "service", "confidence", ("confidence",), classes=TWO_CLASSES)
    return Ballots(voter, np.array(labels, np.int8), np.array(confidences, float)[:, None])


def standardised(ballots):
    evidence = Evidence.of([ballots])
    return Standardiser.fitted(evidence)(evidence)[0]


def decide(name, evidence, gold=None, max_error=None, **options):
    return make_consensus(name, {name: options}, max_error=max_error).fit(evidence, gold).decide(evidence)


def planted(accuracies, rows=2000, seed=0):
    """Two-class votes of the given accuracies, each one number or one for each row."""
    random = np.random.default_rng(seed)
    sign = random.choice([-1, 1], rows)
    ballots = [
        polar(name, np.where(random.random(rows) < accuracy, sign, -sign) * random.uniform(0.3, 1, rows))
        for name, accuracy in accuracies.items()
    ]
    return Evidence.of(ballots, gold=(sign + 1).astype(np.int8), classes=TWO_CLASSES)


def accuracy(name, evidence, gold_rows):
    labels = decide(name, evidence, evidence.take(slice(gold_rows))).labels
    return (labels == evidence.gold)[gold_rows:].mean()


def test_a_score_becomes_half_of_one_plus_or_minus_it():
    expected = np.array([[0.2, 0, 0.8], [1, 0, 0], [0, 0, 0]])
    assert standardised(polar("a", [0.6, -1, np.nan])) == pytest.approx(expected)


def test_probabilities_are_summed_by_label_and_a_bare_vote_is_certain():
    voter = Voter("stars", "hf", "probability", tuple("12345"), (0, 0, 1, 2, 2))
    scores = np.array([[0.1, 0.2, 0.3, 0.15, 0.25], [np.nan] * 5])
    found = standardised(Ballots(voter, np.array([2, 1], np.int8), scores))
    assert found == pytest.approx(np.array([[0.3, 0.3, 0.4], [0, 1, 0]]))


@pytest.mark.parametrize(
    "confidences",
    [[1, 0.8, 0.5], [100, 80, 50], [1, 0.6, 0], [5, 3, 0], [-1, -3, -6]],
    ids=["probability", "percent", "strength", "points", "log scale"],
)
def test_confidence_is_read_on_the_voters_own_scale(confidences):
    found = standardised(confident([POSITIVE, NEGATIVE, POSITIVE], confidences))
    assert found == pytest.approx(np.array([[0, 0, 1], [0.8, 0, 0.2], [0.495, 0, 0.505]]))


@pytest.mark.parametrize(
    ("name", "p_positive"),
    [
        ("average", (0.05 + 0.7 + 0.8) / 3),
        ("confidence-weighted", (0.95 * 0.05 + 0.7 * 0.7 + 0.8 * 0.8) / (0.95 + 0.7 + 0.8)),
        ("plurality", 2 / 3),
        ("median", 0.7),
        ("max-confidence", 0.05),
    ],
)
def test_baselines_by_hand(name, p_positive):
    ballots = [polar("a", [-0.9]), polar("b", [0.4]), polar("silent", [np.nan]), polar("c", [0.6])]
    found = decide(name, Evidence.of(ballots, classes=TWO_CLASSES)).probabilities[0]
    assert found == pytest.approx([1 - p_positive, 0, p_positive])


def test_a_bare_label_is_the_most_confident_only_where_nobody_gave_a_score():
    bare = Ballots(Voter("bare", "bare"), np.array([NEGATIVE, NEGATIVE], np.int8), np.empty((2, 0)))
    verdict = decide("max-confidence", Evidence.of([bare, polar("a", [0.3, np.nan])]))
    assert verdict.labels.tolist() == [POSITIVE, NEGATIVE]


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=4), st.floats(0, 0.9))
def test_the_label_follows_the_papers_margin_rule(scores, margin):
    lean = np.mean(scores)  # p_pos - p_neg of the average
    assume(abs(abs(lean) - margin) > 1e-6)
    evidence = Evidence.of([polar(str(number), [score]) for number, score in enumerate(scores)])
    expected = POSITIVE if lean > margin else NEGATIVE if -lean > margin else NEUTRAL
    assert decide("average", evidence, margin=margin).labels[0] == expected


@pytest.mark.parametrize("name", ["average", "plurality", "median", "max-confidence"])
def test_an_even_split_of_two_classes_is_a_tie_whatever_the_stars(name):
    evidence = Evidence.of([polar("a", [0.5]), polar("b", [-0.5])], np.array([5.0]), classes=TWO_CLASSES)
    verdict = decide(name, evidence)
    assert (verdict.labels[0], verdict.status[0]) == (NO_LABEL, "tie")


@pytest.mark.parametrize("name", ["decision-fusion", "feature-fusion", "adaptive-fusion"])
def test_gold_finds_the_one_good_voter(name):
    evidence = planted({"good": 0.95, "coin": 0.5, "another coin": 0.5})
    assert accuracy("average", evidence, 200) < 0.8
    assert accuracy(name, evidence, 200) > 0.92


def test_adaptive_rules_favour_transformers_on_negation_and_lexicons_on_short_texts():
    filler = " and so on" * 4
    texts = np.array(["not good" + filler, "good but small" + filler, "good", "good" + filler], object)
    ballots = [polar("a", [0.8] * 4, "vader"), polar("b", [-0.8] * 4, "hf:some/model")]
    verdict = decide("adaptive-fusion", Evidence.of(ballots, texts=texts, classes=TWO_CLASSES))
    assert verdict.labels.tolist() == [NEGATIVE, NEGATIVE, POSITIVE, NO_LABEL]


def test_adaptive_fusion_learns_whom_to_trust_on_which_texts():
    negated = np.arange(2000) % 2 == 0
    evidence = planted({"a": np.where(negated, 0.95, 0.5), "b": np.where(negated, 0.5, 0.95)})
    evidence = replace(evidence, texts=np.where(negated, "not so", "so").astype(object))
    assert accuracy("decision-fusion", evidence, 300) < 0.8
    assert accuracy("adaptive-fusion", evidence, 300) > 0.92


def test_feature_fusion_can_give_a_label_that_gold_lacks():
    evidence = planted({"a": 1, "b": 1, "c": 1})
    verdict = decide("feature-fusion", evidence, evidence.take(np.flatnonzero(evidence.gold == POSITIVE)[:5]))
    assert (verdict.labels == evidence.gold).mean() > 0.9


@pytest.mark.parametrize("name", ["average", "feature-fusion"])
def test_max_error_holds_on_rows_not_fitted(name):
    evidence = planted({"a": 0.75, "b": 0.75, "c": 0.75}, rows=8000)
    verdict = decide(name, evidence, evidence.take(slice(2000)), max_error=0.06)
    wrong, kept = (verdict.labels != evidence.gold)[2000:], verdict.status[2000:] == "kept"
    assert wrong.mean() > 0.12
    assert kept.mean() > 0.35
    assert 0.04 < wrong[kept].mean() < 0.08
    assert set(verdict.status) == {"kept", "unsure"}


def test_a_few_gold_rows_cannot_vouch_for_a_small_error():
    evidence = planted({"a": 1})
    assert set(decide("median", evidence, evidence.take(slice(10)), max_error=0.01).status) == {"unsure"}


@pytest.mark.parametrize(
    ("name", "max_error"), [("decision-fusion", None), ("feature-fusion", None), ("average", 0.1)]
)
def test_gold_is_demanded_where_it_is_needed(name, max_error):
    assert make_consensus(name, max_error=max_error).needs_gold
    with pytest.raises(InputError, match="--gold"):
        decide(name, planted({"a": 0.9}), max_error=max_error)
