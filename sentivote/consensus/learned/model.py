"""Everything that is fitted, put together: evidence in, probabilities out."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from sentivote.consensus.learned.correction import corrected, features, fit_correction
from sentivote.consensus.learned.pooling import pool
from sentivote.consensus.learned.priors import Priors, Terms, is_lexicon, terms_for
from sentivote.consensus.learned.readings import Gauge, Readings, needs_gauge, read
from sentivote.consensus.learned.stars import StarMeaning, fit_stars
from sentivote.consensus.learned.tables import Tables, fit_tables
from sentivote.consensus.learned.trust import Trust, fit_trust
from sentivote.sentiment import NEUTRAL, Floats, star_labels
from sentivote.votes import Ballots, Evidence, Voter

_LEAN_OF_THREE_STARS = 3.0  # log odds, for stars that follow the texts perfectly


@dataclass(frozen=True)
class Model:
    """`tables` are there only if a voter needs a gauge, and `correction` only if there was gold."""

    voters: tuple[Voter, ...]
    has_neutral: bool
    terms: Terms
    trust: Trust
    meaning: StarMeaning
    tables: Tables | None
    correction: Floats | None = None

    @classmethod
    def fitted(cls, sample: Evidence, priors: Priors) -> Self:
        voters = tuple(ballots.voter for ballots in sample.ballots)
        tables = fit_tables(sample) if any(map(needs_gauge, voters)) else None
        readings = _read(sample, tables)
        trust = fit_trust(readings, sample.stars)
        meaning = fit_stars(trust, readings, sample.stars)
        return cls(voters, NEUTRAL in sample.classes, terms_for(voters, priors), trust, meaning, tables)

    def taught(self, gold: Evidence) -> tuple[Self, Floats]:
        """This model corrected by gold, and the (rows, 3) probabilities of each gold row when left out."""
        gold = self._aligned(gold)
        readings = self.read(gold)
        pooled = self._uncorrected(gold, readings)
        weights, left_out = fit_correction(pooled, features(pooled, readings, gold.stars), gold.gold)
        return replace(self, correction=weights), left_out.T

    def read(self, evidence: Evidence) -> Readings:
        return _read(evidence, self.tables)

    def probabilities(self, evidence: Evidence) -> Floats:
        """(rows, 3); NaN for a row with neither a vote nor stars."""
        evidence = self._aligned(evidence)
        readings = self.read(evidence)
        chances = self._uncorrected(evidence, readings)
        if self.correction is not None:
            chances = corrected(chances, features(chances, readings, evidence.stars), self.correction)
        chances[:, ~readings.voted.any(axis=0) & np.isnan(evidence.stars)] = np.nan
        return chances.T

    def _uncorrected(self, evidence: Evidence, readings: Readings) -> Floats:
        chances = pool(readings, evidence.stars, self.trust, self.meaning, self.terms, self.has_neutral)
        if self.tables and self.tables.credit:
            credit = self.tables.credit
            chances = chances ** (1 - credit) * self.tables.probabilities(evidence) ** credit
        if all(map(is_lexicon, self.voters)):
            # A sum of words cannot see mixed feelings, so three stars are the only sign of them.
            lean = _LEAN_OF_THREE_STARS * self.trust.loading[-1]
            chances[NEUTRAL, star_labels(evidence.stars) == NEUTRAL] *= np.exp(lean)
        return np.asarray(chances / chances.sum(axis=0))

    def _aligned(self, evidence: Evidence) -> Evidence:
        """With the voters that were fitted, in their order. One that is absent counts as not asked."""
        present = {(one.voter.name, needs_gauge(one.voter)): one for one in evidence.ballots}
        ballots = tuple(
            present.get((voter.name, needs_gauge(voter))) or Ballots.blank(voter, len(evidence))
            for voter in self.voters
        )
        return replace(evidence, ballots=ballots)

    def to_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = _plain(asdict(self))
        return fields

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        terms, tables, correction = fields["terms"], fields["tables"], fields["correction"]
        if tables:
            gauges = [Gauge(**_arrays(gauge)) for gauge in tables["gauges"]]
            tables = Tables(gauges, np.array(tables["overlap"]), np.array(tables["shares"]), tables["credit"])
        return cls(
            tuple(map(Voter.from_dict, fields["voters"])),
            fields["has_neutral"],
            Terms(terms["shared"], _arrays(terms["voters"])),
            Trust(**_arrays(fields["trust"])),
            StarMeaning(**_arrays(fields["meaning"])),
            tables,
            None if correction is None else np.array(correction),
        )


def _read(evidence: Evidence, tables: Tables | None) -> Readings:
    gauges = [
        tables.gauges[place] if tables and needs_gauge(ballots.voter) else None
        for place, ballots in enumerate(evidence.ballots)
    ]
    return read(evidence.ballots, gauges)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in fields.items()}
