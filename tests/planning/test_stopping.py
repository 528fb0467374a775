import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentivote.planning.cascade import Cascade
from sentivote.planning.problem import Outcome, Problem
from sentivote.planning.stopping import choose_thresholds, loss_at, stopping_stage
from sentivote.votes import Ballots, Evidence, Voter


@given(st.integers(0, 1000), st.floats(0.001, 0.1))
def test_the_rule_keeps_within_its_allowance_and_a_looser_one_asks_no_more(seed, allowance):
    risks = np.random.default_rng(seed).beta(0.3, 4, (300, 3))
    costs = np.array([1.0, 2.0, 6.0])
    tight, loose = (
        stopping_stage(risks, choose_thresholds(risks, risks, costs, a)) for a in (allowance / 4, allowance)
    )
    assert loss_at(loose, risks).mean() <= allowance
    bill = np.append(0, np.cumsum(costs))
    assert bill[loose].sum() <= bill[tight].sum()


class Recorded:
    """A cheap voter that is right about the first rows and wrong about a fifth of the later ones."""

    def __init__(self, rows, reliable):
        chance = np.random.default_rng(0)
        self.truth = 2 * chance.integers(0, 2, rows).astype(np.int8)
        flipped = (np.arange(rows) >= reliable) & (chance.random(rows) < 0.2)
        self.votes = [np.where(flipped, 2 - self.truth, self.truth).astype(np.int8), self.truth]
        self.asked = np.zeros((2, rows), bool)

    def evidence(self, rows):
        ballots = [
            Ballots(Voter(str(at), "test"), votes[rows], np.empty((len(rows), 0))).only(self.asked[at, rows])
            for at, votes in enumerate(self.votes)
        ]
        return Evidence.of(ballots)

    def ask(self, rows, voters):
        self.asked[np.ix_(voters, rows)] = True

    def prices(self, rows, voters):
        return np.zeros(len(rows))

    def money_left(self):
        return 0.0


def trust_the_last_vote(evidence):
    labels = np.where(evidence.labels[:, 1] >= 0, evidence.labels[:, 1], evidence.labels[:, 0])
    return 0.01 + 0.97 * np.eye(3)[labels]


def test_the_audit_tightens_a_rule_that_stops_holding():
    rows = np.arange(60_000)
    recorded, outcome = Recorded(len(rows), reliable=600), Outcome.blank(len(rows))
    recorded.ask(rows, [0])
    recorded.ask(rows[:600], [1])
    outcome.sampled[:600] = True
    problem = Problem(rows, np.ones(len(rows)), [0, 0], [1e-5, 1], lambda sample: trust_the_last_vote)
    for step in Cascade(problem, recorded, [0, 1], outcome).run(rows[600:]):
        recorded.ask(step.rows, step.voters)
    assert outcome.audit.tightened
    assert recorded.asked[1, 20_000:].mean() > 0.8
