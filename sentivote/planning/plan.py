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
    buy,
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
    yield from buy(votes, gold, voters, votes.money_left() / 2)
    if asks_everything(problem):
        yield from _ask_everything(problem, votes, outcome)
        return

    # Half the money may go to the pilot. Its first half shows whether that is enough for one.
    pilot = pilot_rows(problem)
    drawn = yield from buy(votes, pilot, voters, votes.money_left() / 4, as_sample=True)
    if drawn.sum() < SMALLEST_PILOT / 2:
        yield from _buy_whole_rows(problem, votes, outcome, pilot[drawn])
        return
    pilot = pilot[(yield from buy(votes, pilot, voters, votes.money_left() / 3, as_sample=True))]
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
    if votes.prices(rows, voters).sum() <= votes.money_left() + 1e-9:
        yield Ask(rows, voters)
        outcome.sampled[:] = True
        return
    drawn = yield from buy(votes, rows, voters, votes.money_left() / 8, as_sample=True)
    yield from _buy_whole_rows(problem, votes, outcome, rows[drawn])


def _buy_whole_rows(problem: Problem, votes: Votes, outcome: Outcome, drawn: Indices) -> Plan:
    """After a few random rows, to measure agreement on, the money goes to the most doubtful."""
    rows, voters = problem.order, problem.cheapest_first
    free = [voter for voter in voters if problem.usd[voter] == 0]
    yield Ask(rows, free)
    known = with_votes_of(votes.evidence(rows), free)
    certainty = np.nan_to_num(problem.fit(known)(known)).max(axis=1)
    yield from _ask_while_money_lasts(votes, rows[np.argsort(certainty, kind="stable")], voters)
    outcome.sampled[rows if votes.evidence(rows).fully_answered.all() else drawn] = True


def _ask_while_money_lasts(votes: Votes, rows: Indices, voters: Sequence[int]) -> Plan:
    paid_for = yield from buy(votes, rows, voters, votes.money_left())
    yield GiveUp(rows[~paid_for], voters, BUDGET_SPENT)
