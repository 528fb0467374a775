"""The label model of one panel: votes turned into its observations, and its parameters for each language."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sentivote.consensus.learned import model
from sentivote.consensus.learned.model import UNRATED, USUAL_SHARES, Observations, Parameters
from sentivote.consensus.learned.opinions import (
    Calibration,
    Calibrations,
    calibration_key,
    confidence_quantiles,
    opinion,
)
from sentivote.sentiment import ALL_CLASSES, NEGATIVE, POSITIVE, UNKNOWN_LANGUAGE, Floats, star_labels
from sentivote.votes import Ballots, Evidence, Voter

# A text this sure of the opposite of its stars was rated by mistake. Less is enough where no voter dissents.
CLEAR_TEXT, CLEAR_IF_UNANIMOUS = 0.85, 0.6
_STARS = np.arange(1.0, 6.0)[:, None]
_CHUNK_ROWS = 8_192  # a chunk's arrays fit the processor's cache


@dataclass(frozen=True)
class PooledVoter:
    voter: Voter
    calibration: Calibration
    quantiles: Floats


@dataclass(frozen=True)
class PanelModel:
    """The language "" has the whole file's parameters, for languages that the fit did not meet."""

    pooled: tuple[PooledVoter, ...]
    others: tuple[Voter, ...]
    languages: dict[str, Parameters]

    @classmethod
    def fitted(cls, sample: Evidence, calibrations: Calibrations) -> Self:
        keys = [(ballots, calibration_key(ballots.voter)) for ballots in sample.ballots]
        pooled = [
            PooledVoter(one.voter, calibrations[key], confidence_quantiles(one)) for one, key in keys if key
        ]
        panel = cls(tuple(pooled), tuple(one.voter for one, key in keys if not key), {})
        kinds = [one.calibration for one in pooled]
        usual = USUAL_SHARES * np.isin(model.LABEL_OF_STATE, sample.classes)
        usual /= usual.sum(axis=1, keepdims=True)
        panel.languages[""] = whole = model.fit(
            panel.observe(sample), kinds, usual, np.full(len(panel.others), model.USUAL_SKILL)
        )
        # What the stars mean is the shop's, but a language's mood owes nothing to the other languages.
        shares = np.vstack([usual[UNRATED], whole.shares[1:]])
        groups = list(_by_language(sample))
        for language, rows in groups if len(groups) > 1 else ():
            seen = panel.observe(sample.take(rows))
            panel.languages[language] = model.fit(seen, kinds, shares, whole.skills)
        return panel

    def probabilities(self, evidence: Evidence) -> Floats:
        """(rows, 3); NaN for a row with neither a vote nor stars."""
        evidence = replace(evidence, texts=None, vectors=None)
        result = np.empty((len(evidence), len(ALL_CLASSES)))
        for language, rows in _by_language(evidence):
            parameters = self.languages.get(language, self.languages[""])
            for start in range(0, len(rows), _CHUNK_ROWS):
                chunk = rows[start : start + _CHUNK_ROWS]
                result[chunk] = self._posterior(evidence.take(chunk), parameters).T
        return result

    def _posterior(self, evidence: Evidence, parameters: Parameters) -> Floats:
        seen = self.observe(evidence)
        pooled = model.pooled_likelihood(seen, parameters)
        belief = model.by_label(model.posterior(seen, parameters, pooled))
        by_stars, unrated = star_labels(evidence.stars), np.isnan(evidence.stars)
        if not unrated.all():
            text = model.posterior(
                replace(seen, ratings=_ratings(evidence.stars * np.nan)), parameters, pooled
            )
            text = model.by_label(text)
            opposite = np.select([by_stars == NEGATIVE, by_stars == POSITIVE], text[[POSITIVE, NEGATIVE]])
            votes = evidence.labels
            against = (votes == (POSITIVE - by_stars)[:, None]).sum(axis=1)
            unanimous = (against > 1) & (against == (votes >= 0).sum(axis=1))
            belief = np.where(opposite >= np.where(unanimous, CLEAR_IF_UNANIMOUS, CLEAR_TEXT), text, belief)
        return np.where(unrated & ~seen.fluency.any(axis=0) & ~seen.voted.any(axis=0), np.nan, belief)

    def observe(self, evidence: Evidence) -> Observations:
        """A voter that `evidence` lacks counts as not asked."""
        rows, present = len(evidence), {one.voter.name: one for one in evidence.ballots}

        def ballots_of(voter: Voter) -> Ballots:
            return present.get(voter.name) or Ballots.blank(voter, rows)

        pooled = [ballots_of(one.voter) for one in self.pooled]
        opinions = [
            opinion(cast, one.calibration, one.quantiles)
            for cast, one in zip(pooled, self.pooled, strict=True)
        ]
        return Observations(
            np.reshape(opinions, (len(pooled), 3, rows)),
            np.reshape([fluency(one, evidence.languages) for one in pooled], (len(pooled), rows)),
            np.reshape(
                [_label_weights(ballots_of(voter)) for voter in self.others], (len(self.others), 3, rows)
            ),
            _ratings(evidence.stars),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda fields: {name: _plain(value) for name, value in fields})

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        pooled = tuple(
            PooledVoter(
                Voter.from_dict(one["voter"]), Calibration(**one["calibration"]), np.array(one["quantiles"])
            )
            for one in fields["pooled"]
        )
        others = tuple(map(Voter.from_dict, fields["others"]))
        shapes = {
            "pooled_likeness": (len(pooled),) * 2,
            "likeness": (len(others),) * 2,
            "confusion": (-1, 3, 3),
        }
        languages = {
            language: Parameters(
                **{
                    name: np.reshape(values, shapes.get(name, np.shape(values)))
                    for name, values in stored.items()
                }
            )
            for language, stored in fields["languages"].items()
        }
        return cls(pooled, others, languages)


def fluency(ballots: Ballots, languages: pd.Categorical | None) -> Floats:
    """1 for a vote in a language that its voter is known to read, less in any other, and 0 for no vote."""
    if languages is None or not ballots.voter.languages:
        return ballots.voted.astype(float)
    known = languages.categories.isin([*ballots.voter.languages, UNKNOWN_LANGUAGE])
    return np.asarray(ballots.voted * np.where(known, 1, model.OUT_OF_LANGUAGE)[languages.codes])


def _by_language(evidence: Evidence) -> Iterator[tuple[str, np.ndarray]]:
    if evidence.languages is None:
        yield "", np.arange(len(evidence))
    else:
        yield from pd.Series(evidence.languages).groupby(evidence.languages, observed=True).indices.items()


def _ratings(stars: Floats) -> Floats:
    return np.vstack([np.isnan(stars), np.fmax(1 - np.abs(stars - _STARS), 0)])


def _label_weights(ballots: Ballots) -> Floats:
    """(3, rows): the vote's own probabilities where it has them, and else all for its label."""
    weights = np.equal.outer(ALL_CLASSES, ballots.labels).astype(float)
    if ballots.voter.scale != "probability":
        return weights
    stated = np.equal.outer(ALL_CLASSES, ballots.voter.score_classes) @ ballots.scores.T
    return np.where(np.isnan(stated) | ~ballots.voted, weights, stated)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value
