"""Ask everything, stop exactly, or stop when more votes are unlikely to matter."""

from collections.abc import Sequence

import numpy as np

from sentivote.planning.problem import (
    Indices,
    Outcome,
    Poll,
    Problem,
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


def carry_out(problem: Problem, poll: Poll) -> Outcome:
    """Ask `poll` for the votes that matter."""
    if asks_everything(problem):
        return _ask_everything(problem, poll)
    voters = problem.cheapest_first
    pilot = pilot_rows(problem)
    pilot = affordable_start(poll, pilot, voters, poll.money_left() / 2)
    if len(pilot) < SMALLEST_PILOT:
        return _ask_everything(problem, poll)

    poll.ask(pilot, voters)
    failing = (poll.evidence(pilot).labels == FAILED).mean(axis=0) > 0.5
    working = [voter for voter in voters if not failing[voter]]
    poll.owe(problem.order, np.flatnonzero(failing).tolist())
    poll.ask(problem.order, [voter for voter in working if problem.is_trivial(voter)])
    dear = [voter for voter in working if not problem.is_trivial(voter)]

    outcome = Outcome.blank(len(problem.order))
    outcome.sampled[pilot] = True
    rest = problem.order[len(pilot) :]
    if problem.settled is not None:
        _ask_until_settled(problem, poll, rest, dear)
    elif dear:
        from sentivote.planning.cascade import Cascade

        Cascade(problem, poll, working, outcome).run(rest)
    return outcome


def _ask_everything(problem: Problem, poll: Poll) -> Outcome:
    rows, voters = problem.order, problem.cheapest_first
    outcome = Outcome.blank(len(rows))
    if affordable(poll, rows, voters, poll.money_left()).all():
        poll.ask(rows, voters)
        outcome.sampled[:] = True
        return outcome

    # Money goes to whole rows: a few random ones, to measure agreement on, then the most doubtful.
    free = [voter for voter in voters if problem.usd[voter] == 0]
    poll.ask(rows, free)
    drawn = len(affordable_start(poll, rows, voters, poll.money_left() / 4))
    outcome.sampled[rows[:drawn]] = True
    known = with_votes_of(poll.evidence(rows), free)
    certainty = np.nan_to_num(problem.fit(known)(known)).max(axis=1)
    certainty[:drawn] = -1
    _ask_while_money_lasts(poll, rows[np.argsort(certainty, kind="stable")], voters)
    return outcome


def _ask_until_settled(problem: Problem, poll: Poll, rows: Indices, voters: Sequence[int]) -> None:
    assert problem.settled is not None
    for voter in voters:
        rows = rows[~problem.settled(poll.evidence(rows))]
        _ask_while_money_lasts(poll, rows, [voter])


def _ask_while_money_lasts(poll: Poll, rows: Indices, voters: Sequence[int]) -> None:
    paid_for = affordable(poll, rows, voters, poll.money_left())
    poll.ask(rows[paid_for], voters)
    poll.owe(rows[~paid_for], voters, BUDGET_SPENT)
