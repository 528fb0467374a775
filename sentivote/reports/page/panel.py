"""The labelers: how each votes, how far they agree, and how their labels sit with the stars."""

import numpy as np
import pandas as pd

from sentivote.consensus.statuses import contradicts_stars
from sentivote.reports.error_rate import labelled_reviews
from sentivote.reports.page import plots
from sentivote.reports.page.blocks import Block, Chart, Section, Table
from sentivote.reports.wording import counted, percent
from sentivote.sentiment import LABELS, NEUTRAL, NO_LABEL, label_codes, star_polarity
from sentivote.store.snapshot import Snapshot
from sentivote.summaries import Agreement

_CONSENSUS = "consensus"


def labelers_section(snapshot: Snapshot) -> Section:
    rows = snapshot.table[snapshot.table["_sampled"]]
    if rows.empty:
        return Section("Labelers", "How the labelers voted", ["No text has an answer from every labeler."])
    votes = _votes(snapshot, rows)
    agreement = snapshot.manifest["summary"]["agreement"]
    polarities = votes.where(votes != NO_LABEL) - NEUTRAL
    shares = votes.apply(pd.Series.value_counts).reindex([*range(len(LABELS)), NO_LABEL]).fillna(0).T
    shares = shares.set_axis(list(plots.COLOURS), axis="columns").loc[:, lambda counts: counts.any()]
    blocks: list[Block] = [
        _reliability_table(snapshot, votes, agreement),
        Chart(
            "Labels by labeler",
            "A labeler with two classes cannot say neutral; a lexicon abstains when it knows no word.",
            plots.stacked(shares, [plots.COLOURS[name] for name in shares]),
        ),
        *_matrix(
            "Krippendorff’s alpha",
            "1 is full agreement and 0 is chance. The last row is lifted by each labeler’s own vote.",
            _alphas(list(votes), agreement),
        ),
        *_matrix(
            "Correlation",
            "Pearson’s r, with negative as −1, neutral as 0 and positive as 1.",
            polarities.assign(stars=rows["_stars"].to_numpy()).dropna(axis="columns", how="all").corr(),
        ),
        *_mean_stars(votes, rows["_stars"]),
    ]
    paragraph = (
        f"On {counted(len(rows), 'distinct review')} drawn at random and put to every labeler, "
        "so that hard rows weigh no more than easy ones."
    )
    return Section("Labelers", "How the labelers voted", [paragraph], blocks)


def stars_section(table: pd.DataFrame) -> Section | None:
    rows = labelled_reviews(table).dropna(subset="_stars")
    if rows.empty:
        return None
    whole_stars = np.floor(rows["_stars"] + 0.5).astype(int)
    counts = rows.groupby(["label", whole_stars]).size().unstack().reindex(columns=range(1, 6)).fillna(0)
    labels, stars = label_codes(rows["label"]), rows["_stars"].to_numpy()
    gaps = labels - NEUTRAL - star_polarity(stars)
    # Rounding away from zero keeps every gap over 1 in a column that is marked as such.
    steps = pd.Series(np.sign(gaps) * np.ceil(np.abs(gaps) * 2) / 2)
    histogram = steps.value_counts().reindex(np.arange(-4, 5) / 2, fill_value=0)
    apart = percent(contradicts_stars(labels, stars).mean())
    blocks = [
        Chart(
            "Stars by label",
            "The stars of the reviews that got each label.",
            plots.stacked(counts.add_suffix("★"), plots.STAR_COLOURS),
        ),
        Chart(
            "Sentiment minus rating",
            f"Both run from −1 to 1. They differ by more than 1 in {apart} of reviews.",
            plots.columns(
                histogram, list(abs(histogram.index) > 1), "← text is harsher  |  text is kinder →"
            ),
        ),
    ]
    paragraph = f"Of {counted(len(rows), 'labelled review')} with a rating, on a scale of 1 to 5."
    return Section("Stars", "How the labels sit with the stars", [paragraph], blocks)


def _votes(snapshot: Snapshot, rows: pd.DataFrame) -> pd.DataFrame:
    columns = {voter.name: f"vote_{voter.name}" for voter in snapshot.voters} | {_CONSENSUS: "label"}
    return pd.DataFrame({name: label_codes(rows[column]) for name, column in columns.items()})


def _reliability_table(snapshot: Snapshot, votes: pd.DataFrame, agreement: Agreement) -> Table:
    reliabilities = snapshot.manifest["consensus"]["reliabilities"]
    to_consensus = {entry["labeler"]: entry["raw"] for entry in agreement["to_consensus"]}
    cells = pd.DataFrame(
        {
            "Labeler": voter.name + (" (simulated)" if labeler["simulated"] else ""),
            "Reliability": percent(reliabilities.get(voter.name)),
            "Matches the consensus": percent(to_consensus.get(voter.name)),
            "Votes on": percent((votes[voter.name] != NO_LABEL).mean()),
        }
        for voter, labeler in zip(snapshot.voters, snapshot.manifest["labelers"], strict=True)
    )
    if not reliabilities:
        note = f"The {snapshot.manifest['consensus']['name']} consensus does not estimate reliability."
        return Table("Each labeler", note, cells.drop(columns="Reliability"))
    return Table(
        "Each labeler", "Reliability is the consensus’s estimate of how often a vote is right.", cells
    )


def _alphas(names: list[str], agreement: Agreement) -> pd.DataFrame:
    pairs = [(pair["a"], pair["b"], pair["alpha"]) for pair in agreement["pairs"]]
    pairs += [(entry["labeler"], _CONSENSUS, entry["alpha"]) for entry in agreement["to_consensus"]]
    alphas = pd.DataFrame(np.nan, names, names)
    for earlier, later, alpha in pairs:
        alphas.loc[later, earlier] = alpha
    return alphas


def _matrix(title: str, note: str, values: pd.DataFrame) -> list[Chart]:
    """The lower triangle, if any of it is defined. Columns go by the rows' numbers, since names are long."""
    numbers = [str(number) for number in range(1, len(values) + 1)]
    values = pd.DataFrame(
        values.to_numpy(), [f"{n}. {name}" for n, name in zip(numbers, values, strict=True)], numbers
    )
    triangle = values.where(np.tri(len(values), k=-1, dtype=bool)).iloc[:, :-1]
    return [Chart(title, note, plots.matrix(triangle))] if triangle.notna().any(axis=None) else []


def _mean_stars(votes: pd.DataFrame, stars: pd.Series) -> list[Chart]:
    means = pd.DataFrame({name: stars.groupby(votes[name].to_numpy()).mean() for name in votes})
    means = means.reindex(range(len(LABELS))).set_axis(LABELS).T.dropna(axis="columns", how="all")
    if means.empty:
        return []
    note = "The mean stars of the reviews to which each labeler gave each label. Wider is better."
    return [Chart("Stars by labeler and label", note, plots.dots(means, "mean stars", (1, 5)))]
