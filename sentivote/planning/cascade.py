"""Ask cheapest first, and stop a row once further votes are unlikely to change its label.

Rows go through in waves. Each wave starts with an audit: random rows that get every vote, test the stopping
rule before it is used, and then join the sample that the next rule is learned from.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sentivote.planning.forecast import Forecast
from sentivote.planning.problem import (
    Ask,
    GiveUp,
    Indices,
    Outcome,
    Plan,
    Predict,
    Problem,
    Votes,
    buy,
    with_votes_of,
)
from sentivote.planning.stand_in import StandIn, word_features
from sentivote.planning.stopping import choose_thresholds, loss_at, stopping_stage
from sentivote.sentiment import Floats
from sentivote.votes import ABSTAINED, BUDGET_SPENT, FAILED, Evidence

_FIRST_WAVE, _WAVE_GROWTH, _LARGEST_WAVE = 3000, 3, 200_000
_AUDIT_SHARE, _AUDIT_RANGE = 0.02, (200, 600)
_FEWEST_AUDITED_TO_TIGHTEN = 200
_LARGEST_PILOT = 6000
# Aim below the tolerance, since a rule does a little worse on new rows than on those it was learned from.
_AIM = 0.8
_LEAST_LEFT_BY_FIT = 0.25  # of the tolerance, so that a shaky fit does not put an end to all skipping


@dataclass
class _Rule:
    """`risks` and `losses` are the sample's, a column for each stage."""

    consensus: Predict
    forecasts: list[Forecast]
    risks: Floats
    losses: Floats
    thresholds: Floats


class Cascade:
    """Fills in `outcome`, whose sampled rows are the pilot. `voters` are in the order of asking."""

    def __init__(self, problem: Problem, votes: Votes, voters: Sequence[int], outcome: Outcome) -> None:
        self.problem, self.votes, self.voters, self.outcome = problem, votes, list(voters), outcome
        self.stages = [voter for voter in voters if not problem.is_trivial(voter)]
        self.stand_in = StandIn()
        self.allowed_loss = _AIM * problem.tolerance * problem.weights.mean()

    def run(self, rows: Indices) -> Plan:
        rows, done = (yield from self._steady_the_fit(rows)), 0
        for wave in _waves(rows):
            allowance = self._allowance(wave, rows[done:])
            done += len(wave)
            money_to_keep = self.votes.money_left() - allowance if np.isfinite(allowance) else 0.0
            rule = self._learn_rule()
            audited = yield from self._audit(rule, wave, allowance / 4)
            yield from self._label(rule, wave[audited:], money_to_keep, teach=done < len(rows))

    def _steady_the_fit(self, rows: Indices) -> Generator[Ask, None, Indices]:
        """Double the sample while its smallness takes most of the tolerance. Returns the other rows."""
        while len(rows) and (size := int(self.outcome.sampled.sum())) < _LARGEST_PILOT:
            if self._changes_from_fit(self._sample()[1]) <= self.problem.tolerance * (1 - _LEAST_LEFT_BY_FIT):
                break
            more = rows[: min(size, _LARGEST_PILOT - size)]
            paid_for = yield from buy(
                self.votes, more, self.stages, self._allowance(more, rows), as_sample=True
            )
            self.outcome.sampled[more[paid_for]] = True
            rows = rows[paid_for.sum() :]
            if not paid_for.all():
                break
        return rows

    def _sample(self) -> tuple[Indices, Evidence]:
        rows = self._complete(self.problem.order[self.outcome.sampled[self.problem.order]])
        return rows, with_votes_of(self.votes.evidence(rows), self.voters)

    def _allowance(self, wave: Indices, remaining: Indices) -> float:
        """This wave's share of the money left."""
        price, total = (self.votes.prices(rows, self.stages).sum() for rows in (wave, remaining))
        return self.votes.money_left() * price / total if price else np.inf

    def _learn_rule(self) -> _Rule:
        rows, sample = self._sample()
        consensus = self.problem.fit(sample)
        final, hints = _final(consensus, sample), self._hints(sample)
        forecasts = [
            Forecast(
                consensus, self.voters[: self.voters.index(voter)], self.stages[:stage], sample, hints, final
            )
            for stage, voter in enumerate(self.stages)
        ]
        self.outcome.changes_from_fit = self._changes_from_fit(sample)
        risks, changed = self._try(forecasts, rows, sample, hints, final)
        # What happened is unbiased but noisy; what was forecast is smooth.
        losses = (risks + changed) / 2
        return _Rule(consensus, forecasts, risks, losses, self._thresholds(risks, losses))

    def _changes_from_fit(self, sample: Evidence) -> float:
        """The share of labels that a fit to all rows would change: half of what two halves differ on."""
        halves = (self.problem.fit(sample.take(slice(start, None, 2))) for start in (0, 1))
        first, second = (_final(consensus, sample).argmax(axis=1) for consensus in halves)
        unsampled = 1 - len(sample) / len(self.problem.order)
        return float((first != second).sum() / max(len(sample), 1) / 2 * unsampled**0.5)

    def _thresholds(self, risks: Floats, losses: Floats) -> Floats:
        costs = np.array([self.problem.cost(voter) for voter in self.stages])
        left = 1 - self.outcome.changes_from_fit / self.problem.tolerance
        return choose_thresholds(risks, losses, costs, self.allowed_loss * max(left, _LEAST_LEFT_BY_FIT))

    def _try(
        self, forecasts: list[Forecast], rows: Indices, evidence: Evidence, hints: Floats, final: Floats
    ) -> tuple[Floats, Floats]:
        """For fully voted rows, at each stage: how many reviews' labels are at risk, and how many change."""
        results = [forecast(evidence, hints) for forecast in forecasts]
        risks = np.column_stack([risk for _, risk in results])
        changed = np.column_stack([guess.argmax(axis=1) != final.argmax(axis=1) for guess, _ in results])
        weights = self.problem.weights[rows, None]
        return risks * weights, changed * weights

    def _audit(self, rule: _Rule, wave: Indices, allowance: float) -> Generator[Ask, None, int]:
        """Give the first rows of the wave every vote, and tighten `rule` if need be. Returns how many."""
        rows = wave[: int(np.clip(_AUDIT_SHARE * len(wave), *_AUDIT_RANGE))]
        rows = rows[(yield from buy(self.votes, rows, self.stages, allowance, as_sample=True))]
        self.outcome.sampled[rows] = True
        complete = self._complete(rows)
        if len(complete):
            evidence = with_votes_of(self.votes.evidence(complete), self.voters)
            final = _final(rule.consensus, evidence)
            risks, changed = self._try(rule.forecasts, complete, evidence, self._hints(evidence), final)
            differing = loss_at(stopping_stage(risks, rule.thresholds), changed)
            self._note_audit(rule, differing / self.problem.weights.mean())
        return len(rows)

    def _note_audit(self, rule: _Rule, differing: Floats) -> None:
        audit = self.outcome.audit
        audit.rows += len(differing)
        audit.differing += float(differing.sum())
        share = audit.differing / audit.rows + self.outcome.changes_from_fit
        if audit.rows >= _FEWEST_AUDITED_TO_TIGHTEN and share > self.problem.tolerance:
            audit.tightened += 1
            self.allowed_loss *= _AIM * self.problem.tolerance / share
            rule.thresholds = self._thresholds(rule.risks, rule.losses)

    def _label(self, rule: _Rule, wave: Indices, money_to_keep: float, teach: bool) -> Plan:
        if not len(wave):
            return
        texts = self.votes.evidence(wave).texts
        features = None if texts is None else word_features(texts)
        hints = np.empty((len(wave), 0)) if features is None else self.stand_in.hints(features)
        probabilities = np.empty((len(wave), 3))
        going = np.arange(len(wave))
        for stage, voter in enumerate(self.stages):
            probabilities[going], risks = rule.forecasts[stage](
                self.votes.evidence(wave[going]), hints[going]
            )
            risks *= self.problem.weights[wave[going]]
            doubtful = going[np.argsort(-risks, kind="stable")][: (risks > rule.thresholds[stage]).sum()]
            allowance = (self.votes.money_left() - money_to_keep) * self._share_of_money(rule, stage)
            paid_for = yield from buy(self.votes, wave[doubtful], [voter], allowance)
            going, unpaid = doubtful[paid_for], doubtful[~paid_for]
            yield from self._do_without(voter, wave[unpaid], probabilities[unpaid])
            going = going[self.votes.evidence(wave[going]).ballots[voter].labels >= ABSTAINED]
            if not len(going):
                break
        else:
            voted = with_votes_of(self.votes.evidence(wave[going]), self.voters)
            probabilities[going] = _final(rule.consensus, voted)
        self.outcome.forecast[wave] = probabilities
        if teach and features is not None:
            sound = (self.votes.evidence(wave).labels[:, self.voters] != FAILED).all(axis=1)
            self.stand_in.learn(features[sound], probabilities[sound])

    def _do_without(self, voter: int, rows: Indices, probabilities: Floats) -> Plan:
        """Doubtful rows that the money does not reach keep their forecast, if any labeler has seen them."""
        if voter == self.voters[0]:
            yield GiveUp(rows, [voter], BUDGET_SPENT)
            return
        weights = self.problem.weights
        self.outcome.short_of_money += len(rows)
        self.outcome.changes_for_want_of_money += float(
            (1 - probabilities.max(axis=1)) @ weights[rows] / weights.sum()
        )

    def _share_of_money(self, rule: _Rule, stage: int) -> float:
        """This stage's part of what it and the later ones are expected to cost."""
        stops = stopping_stage(rule.risks, rule.thresholds)
        bills = [self.problem.usd[voter] * (stops > at).mean() for at, voter in enumerate(self.stages)]
        return float(bills[stage] / sum(bills[stage:])) if bills[stage] else 1.0

    def _complete(self, rows: Indices) -> Indices:
        return rows[(self.votes.evidence(rows).labels[:, self.voters] >= ABSTAINED).all(axis=1)]

    def _hints(self, evidence: Evidence) -> Floats:
        if evidence.texts is None:
            return np.empty((len(evidence), 0))
        return self.stand_in.hints(word_features(evidence.texts))


def _final(consensus: Predict, evidence: Evidence) -> Floats:
    return np.nan_to_num(consensus(evidence), nan=1 / 3)


def _waves(rows: Indices) -> Iterator[Indices]:
    """Small at first, while the stand-in has most to learn. The last wave is never a stub."""
    size = _FIRST_WAVE
    while len(rows):
        take = size if len(rows) >= 2 * size else len(rows)
        yield rows[:take]
        rows, size = rows[take:], min(size * _WAVE_GROWTH, _LARGEST_WAVE)
