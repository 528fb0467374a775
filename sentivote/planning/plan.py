"""Ask everything, stop exactly, or stop when more votes are unlikely to matter."""

from collections.abc import Sequence

import numpy as np

from sentivote.planning.problem import (
    Ask,
    GiveUp,
    Indices,
    Outcome,
    Plan,
    Problem,
    Votes,
    affordable,
    affordable_start,
    with_votes_of,
)
from sentivote.votes import BUDGET_SPENT, FAILED

SMALL_INPUT = 2000
SMALLEST_PILOT = 100
_PILOT_SHARE, _PILOT_RANGE = 0.05, (600, 2000)


def asks_everything(problem: Problem) -> bool:
    only_trivial = all(map(problem.is_trivial, problem.cheapest_first))
    return problem.ask_all or len(problem.order) <= SMALL_INPUT or only_trivial


def pilot_rows(problem: Problem) -> Indices:
    return problem.order[: int(np.clip(_PILOT_SHARE * len(problem.order), *_PILOT_RANGE))]


def plan(problem: Problem, votes: Votes, outcome: Outcome) -> Plan:
    """The steps that get the votes that matter. Fills in the blank `outcome`."""
    voters, gold = problem.cheapest_first, problem.gold_rows
    # A person's label teaches most beside every vote.
    yield Ask(gold[affordable(votes, gold, voters, votes.money_left() / 2)], voters)
    pilot = affordable_start(votes, pilot_rows(problem), voters, votes.money_left() / 2)
    if asks_everything(problem) or len(pilot) < SMALLEST_PILOT:
        yield from _ask_everything(problem, votes, outcome)
        return

    yield Ask(pilot, voters)
    failing = (votes.evidence(pilot).labels == FAILED).mean(axis=0) > 0.5
    working = [voter for voter in voters if not failing[voter]]
    yield GiveUp(problem.order, np.flatnonzero(failing).tolist())
    yield Ask(problem.order, [voter for voter in working if problem.is_trivial(voter)])
    dear = [voter for voter in working if not problem.is_trivial(voter)]

    outcome.sampled[pilot] = True
    rest = problem.order[len(pilot) :]
    if problem.is_final:
        for voter in dear:
            rest = rest[~problem.is_final(votes.evidence(rest))]
            yield from _ask_while_money_lasts(votes, rest, [voter])
    elif dear:
        from sentivote.planning.cascade import Cascade

        yield from Cascade(problem, votes, working, outcome).run(rest)


def _ask_everything(problem: Problem, votes: Votes, outcome: Outcome) -> Plan:
    rows, voters = problem.order, problem.cheapest_first
    if affordable(votes, rows, voters, votes.money_left()).all():
        yield Ask(rows, voters)
        outcome.sampled[:] = True
        return

    # Money goes to whole rows: a few random ones, to measure agreement on, then the most doubtful.
    free = [voter for voter in voters if problem.usd[voter] == 0]
    yield Ask(rows, free)
    drawn = len(affordable_start(votes, rows, voters, votes.money_left() / 4))
    outcome.sampled[rows[:drawn]] = True
    known = with_votes_of(votes.evidence(rows), free)
    certainty = np.nan_to_num(problem.fit(known)(known)).max(axis=1)
    certainty[:drawn] = -1
    yield from _ask_while_money_lasts(votes, rows[np.argsort(certainty, kind="stable")], voters)


def _ask_while_money_lasts(votes: Votes, rows: Indices, voters: Sequence[int]) -> Plan:
    paid_for = affordable(votes, rows, voters, votes.money_left())
    yield Ask(rows[paid_for], voters)
    yield GiveUp(rows[~paid_for], voters, BUDGET_SPENT)
