import json

import krippendorff
import numpy as np
import pytest

from sentivote.consensus.agreement import agreement
from tests.consensus.planted import World, written


def test_missing_votes_are_no_disagreement():
    result = agreement(written("pos pos -", "neg - neg", "- pos pos", "neg neg neg"))
    assert (result["alpha"], result["band"], result["raw"], result["rows"]) == (1.0, "strong", 1.0, 4)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [(["pos pos", "pos pos", "neg -"], "the same"), (["pos -", "? neg"], "no row has two")],
)
def test_undefined_alpha_says_why(rows, reason):
    result = agreement(written(*rows))
    assert (result["alpha"], result["band"], result["pairs"][0]["alpha"]) == (None, None, None)
    assert reason in result["reason"]
    json.dumps(result, allow_nan=False)


def test_one_dissent_among_like_votes_gives_alpha_0_beside_high_raw_agreement():
    result = agreement(written("pos pos pos", "pos pos pos", "pos pos pos", "pos pos neg"))
    assert (result["alpha"], result["band"]) == (0.0, "low")
    assert result["raw"] == pytest.approx(10 / 12)
    assert result["shares"]["positive"] == pytest.approx(11 / 12)


def test_every_alpha_is_that_of_the_package_on_the_raw_votes():
    world = World(500)
    evidence = world.evidence(*(world.labeler(name, 0.9).only(world.noise(1) < 1) for name in "abcd"))
    votes = np.where(evidence.labels >= 0, evidence.labels, np.nan).T
    result = agreement(evidence, world.truth)
    for measured, data in [
        (result, votes),
        (result["pairs"][0], votes[:2]),
        (result["to_consensus"][3], [votes[3], world.truth]),
    ]:
        assert measured["alpha"] == pytest.approx(krippendorff.alpha(data, level_of_measurement="nominal"))
    assert result["band"] == "moderate"
