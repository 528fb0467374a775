"""What holds for every consensus method."""

import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sentivote.consensus import make_consensus
from sentivote.errors import InputError
from sentivote.plugins import METHODS
from sentivote.sentiment import NEUTRAL, NO_LABEL, POSITIVE, Status
from sentivote.votes import ABSTAINED, FAILED
from tests.consensus.planted import World, written

every_method = pytest.mark.parametrize("name", METHODS.built_in)


def mixed_panel(world):
    panel = (
        world.scorer("a", 0.3),
        world.classifier("b", 0.25),
        world.confident("c", 0.8),
        world.labeler("d", 0.8),
    )
    texts = np.array([f"secret review {row}" for row in range(len(world.truth))], object)
    return replace(world.evidence(*panel, stars=world.stars()), texts=texts)


@pytest.fixture(scope="module", params=METHODS.built_in)
def fitted(request):
    world = World(600)
    evidence = mixed_panel(world)
    return (
        request.param,
        make_consensus(request.param).fit(evidence, world.gold(evidence, slice(150))),
        world,
        evidence,
    )


def test_finds_the_planted_labels(fitted):
    _, method, world, evidence = fitted
    verdict = method.decide(evidence)
    assert world.error(verdict.labels, slice(150, None)) < 0.25
    assert_allclose(verdict.probabilities.sum(axis=1), 1)
    assert (verdict.probabilities >= 0).all()
    assert set(verdict.status) <= set(Status) - {Status.PENDING, Status.NO_TEXT}
    assert (verdict.labels[verdict.status == Status.KEPT] != NO_LABEL).all()


def test_a_row_is_judged_alike_alone_and_whatever_its_gold(fitted):
    _, method, world, evidence = fitted
    together = method.decide(evidence)
    for row in (0, 17, 599):
        alone = method.decide(world.gold(evidence, slice(row, row + 1)))
        assert_allclose(alone.probabilities[0], together.probabilities[row], atol=1e-9)
        assert (alone.labels[0], alone.status[0]) == (together.labels[row], together.status[row])


def test_state_is_strict_json_without_text_and_restores_the_method(fitted):
    name, method, _, evidence = fitted
    saved = json.dumps(method.state(), allow_nan=False)
    restored = make_consensus(name).restore(json.loads(saved))
    assert "secret" not in saved
    assert_allclose(restored.predict_proba(evidence), method.predict_proba(evidence))
    assert_array_equal(restored.decide(evidence).status, method.decide(evidence).status)
    assert restored.reliabilities() == method.reliabilities()


def test_fitting_twice_gives_the_same(fitted):
    name, method, world, evidence = fitted
    assert make_consensus(name).fit(evidence, world.gold(evidence, slice(150))).state() == method.state()


def test_only_a_row_on_which_all_abstain_has_no_votes(fitted):
    _, method, _, evidence = fitted
    rows = evidence.take(np.arange(4))
    rows = replace(rows, ballots=tuple(one.only(np.array([False] * 3 + [True])) for one in rows.ballots))
    rows.stars[:] = np.nan
    for one in rows.ballots:
        one.labels[0], one.labels[1] = ABSTAINED, FAILED
    verdict = method.decide(rows)
    assert (verdict.status == Status.NO_VOTES).tolist() == [True, False, False, False]
    assert (verdict.labels[:3] == NO_LABEL).all()
    assert Status.KEPT not in verdict.status[:3]


def test_judges_a_forecast_when_the_only_answer_is_an_abstention(fitted):
    _, method, _, evidence = fitted
    row = evidence.take(np.arange(1))
    row = replace(
        row, ballots=tuple(one.only(np.array([False])) for one in row.ballots), stars=np.array([5.0])
    )
    row.ballots[0].labels[0] = ABSTAINED
    verdict = method.judge(row, np.array([[0.01, 0.02, 0.97]]))
    assert (verdict.labels[0], verdict.status[0]) == (POSITIVE, Status.KEPT)


def test_no_rows(fitted):
    _, method, _, evidence = fitted
    assert method.decide(evidence.take(slice(0))).probabilities.shape == (0, 3)


@every_method
def test_a_two_class_task_has_no_neutral(name):
    world = World(400, (0.5, 0, 0.5))
    evidence = world.evidence(*(world.confident(voter, 0.85) for voter in "abc"))
    verdict = make_consensus(name).fit(evidence, world.gold(evidence, slice(100))).decide(evidence)
    assert (verdict.probabilities[:, NEUTRAL] == 0).all()
    assert world.error(verdict.labels) < 0.15


@every_method
def test_five_rows(name):
    evidence = written(*(" ".join([word] * 3) for word in ("pos", "pos", "neg", "neg", "neutral")))
    truth = evidence.ballots[0].labels
    method = make_consensus(name).fit(evidence, replace(evidence, gold=truth))
    assert_array_equal(method.decide(evidence).labels[:4], truth[:4])


def test_a_misspelt_method_or_setting_is_refused():
    with pytest.raises(InputError, match="Did you mean 'learned'"):
        make_consensus("lerned")
    with pytest.raises(InputError, match="no setting 'speed'"):
        make_consensus("learned", {"learned": {"speed": 1}})
