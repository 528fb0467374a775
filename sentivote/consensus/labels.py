"""From votes to labels, for `label` and `fuse` alike."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sentivote.consensus import make_consensus
from sentivote.consensus.agreement import agreement
from sentivote.consensus.base import Consensus, Verdict
from sentivote.consensus.majority import majority_is_final, majority_labels
from sentivote.sentiment import (
    LABELS,
    NO_LABEL,
    PROBABILITY_COLUMNS,
    Codes,
    Floats,
    Mask,
    Status,
    label_names,
)
from sentivote.settings import Settings
from sentivote.summaries import LabelCounts, LanguageFigures
from sentivote.votes import FAILED, NOT_ASKED, Evidence


@dataclass(frozen=True)
class Labels:
    """`columns` are those that users see, from `label` to the votes, `fitted` and `panel_sample`."""

    consensus: Consensus
    verdict: Verdict
    columns: pd.DataFrame
    counts: LabelCounts
    notes: list[str]


def labels_from_votes(
    evidence: Evidence, settings: Settings, sample: Mask, counted: Mask, forecast: Floats | None = None
) -> Labels:
    """Fit the method, label every row, and let a person's label outrank the votes.

    `sample` marks random, distinct rows to fit to and to measure agreement on. `counted` is false for repeats
    of a review. Where `forecast` is not NaN, it stands for the probabilities of a row that lacks some votes.
    """
    consensus = fit_consensus(evidence, settings, sample, counted)
    verdict = with_gold(judge_rows(consensus, evidence, forecast), evidence.gold)
    statuses, agreed = Counter(verdict.status), agreement(evidence.take(sample), verdict.labels[sample])
    columns = label_columns(evidence, verdict, _decided_by(consensus, evidence, verdict, forecast))
    doubt = (1 - columns["confidence"].to_numpy()) if consensus.calibrated else np.full(len(columns), np.nan)
    doubt_of_kept = np.where(verdict.status == Status.KEPT, doubt, np.nan)
    counts = LabelCounts(
        rows=len(evidence),
        status={status.value: statuses[status] for status in Status if statuses[status]},
        labels={label: int((verdict.labels == code).sum()) for code, label in enumerate(LABELS)},
        alpha=agreed["alpha"],
        agreement=agreed,
        consensus=settings.consensus,
        likely_error_of_kept=_mean(doubt_of_kept),
        by_language=_by_language(evidence, verdict.status != Status.NO_TEXT, doubt, doubt_of_kept),
    )
    # An empty vote does not tell an abstention from a skipped vote, and `evaluate` must.
    if not (evidence.fully_answered | (verdict.status == Status.NO_TEXT.value)).all():
        columns["panel_sample"] = sample & evidence.fully_answered
    notes = consensus.notes(evidence)
    if by_stars := int((columns["decided_by"] == "stars").sum()):
        notes.append(f"The stars, and not the text, decided {by_stars:,} of the labels; see decided_by.")
    return Labels(consensus, verdict, columns, counts, notes)


def _decided_by(
    consensus: Consensus, evidence: Evidence, verdict: Verdict, forecast: Floats | None
) -> pd.Categorical:
    """The stars decided a row if it would have another label without them."""
    forecasted = np.zeros(len(evidence), bool) if forecast is None else ~np.isnan(forecast[:, 0])
    by_stars = ~np.isnan(evidence.stars) & ~forecasted
    by_text = consensus.decide(evidence.take(by_stars).without_stars())
    by_stars[by_stars] = by_text.labels != verdict.labels[by_stars]
    causes = {"person": evidence.gold != NO_LABEL, "forecast": forecasted, "stars": by_stars}
    codes = np.select([verdict.labels == NO_LABEL, *causes.values()], range(-1, len(causes)), len(causes))
    return pd.Categorical.from_codes(codes, [*causes, "votes"])


def _by_language(
    evidence: Evidence, read: Mask, doubt: Floats, doubt_of_kept: Floats
) -> dict[str, LanguageFigures]:
    """The commonest first."""
    if evidence.languages is None:
        return {}
    groups = pd.Series(doubt).groupby(np.where(read, evidence.languages.codes, -1)).indices
    groups.pop(-1, None)
    return {
        evidence.languages.categories[code]: LanguageFigures(
            rows=len(rows),
            voters=[one.voter.name for one in evidence.ballots if (one.labels[rows] >= 0).any()],
            likely_error=_mean(doubt[rows]),
            likely_error_of_kept=_mean(doubt_of_kept[rows]),
        )
        for code, rows in sorted(groups.items(), key=lambda group: -len(group[1]))
    }


def _mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def new_consensus(settings: Settings) -> Consensus:
    return make_consensus(settings.consensus, settings.options, settings.seed, settings.max_error)


def fit_consensus(evidence: Evidence, settings: Settings, sample: Mask, counted: Mask) -> Consensus:
    """Fitted to the counted rows with gold, and to `sample` or else every distinct text that has a vote."""
    answers = evidence.labels
    voted = np.asarray((answers >= 0).any(axis=1))
    # A short budget leaves a small sample, but then no row was skipped, and each can teach.
    if not sample.any() or ((answers == FAILED).any() and not (answers[voted] == NOT_ASKED).any()):
        sample = (
            voted if evidence.texts is None else voted & ~pd.Series(evidence.texts).duplicated().to_numpy()
        )
    gold = evidence.take(counted & (evidence.gold >= 0))
    return new_consensus(settings).fit(
        evidence if sample.all() else evidence.take(sample), gold if len(gold) else None
    )


def judge_rows(consensus: Consensus, evidence: Evidence, forecast: Floats | None = None) -> Verdict:
    """The method's verdict, with `pending` for a failed vote and `no_text` for a row that no one read."""
    probabilities = consensus.predict_proba(evidence)
    if forecast is not None:
        probabilities = np.where(np.isnan(forecast), probabilities, forecast)
    verdict, answers = consensus.judge(evidence, probabilities), evidence.labels
    no_text = np.asarray((evidence.texts == "") & (answers < 0).all(axis=1))
    status = verdict.status.copy()
    status[(answers == FAILED).any(axis=1)] = Status.PENDING.value
    status[no_text] = Status.NO_TEXT.value
    return Verdict(
        np.where(no_text, NO_LABEL, verdict.labels).astype(np.int8),
        np.where(no_text[:, None], np.nan, verdict.probabilities),
        status,
    )


def label_columns(evidence: Evidence, verdict: Verdict, decided_by: pd.Categorical) -> pd.DataFrame:
    """The columns of a labels file, from `label` on; missing where there is no value."""
    of_label = np.take_along_axis(verdict.probabilities, verdict.labels[:, None].clip(0), axis=1)[:, 0]
    by_person = evidence.gold != NO_LABEL
    return pd.DataFrame(
        {
            "label": label_names(verdict.labels),
            "confidence": np.where(verdict.labels == NO_LABEL, np.nan, of_label),
            **dict(zip(PROBABILITY_COLUMNS, verdict.probabilities.T, strict=True)),
            "status": pd.array(verdict.status, dtype="str"),
            "majority": label_names(
                np.where(majority_is_final(evidence), majority_labels(evidence), NO_LABEL)
            ),
            **{f"vote_{ballots.voter.name}": label_names(ballots.labels) for ballots in evidence.ballots},
            **({} if evidence.languages is None else {"language": evidence.languages.astype("str")}),
            "decided_by": decided_by.astype("str"),
            **({"fitted": by_person} if by_person.any() else {}),
        }
    )


def with_gold(verdict: Verdict, gold: Codes) -> Verdict:
    """A person's label outranks the votes: it has probability 1, and its row is kept."""
    known = gold != NO_LABEL
    status = verdict.status.copy()
    status[known] = Status.KEPT.value
    return Verdict(
        np.where(known, gold, verdict.labels).astype(np.int8),
        np.where(known[:, None], np.eye(len(LABELS))[gold], verdict.probabilities),
        status,
    )
