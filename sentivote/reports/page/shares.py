"""What the customers said: the share of each label, overall and by a column of the user's."""

import numpy as np
import pandas as pd

from sentivote.metrics import share_interval
from sentivote.reports.error_rate import labelled_reviews
from sentivote.reports.page import plots
from sentivote.reports.page.blocks import Block, Chart, Section, Shares
from sentivote.reports.page.groups import Grouping
from sentivote.reports.wording import counted
from sentivote.sentiment import LABELS

_MOST_GROUPS = 200


def label_shares(table: pd.DataFrame, grouping: Grouping | None = None) -> pd.DataFrame:
    """`group`, `rows`, and each label's share with its `_low` and `_high`; all reviews come first."""
    labels = labelled_reviews(table)["label"]
    counts = labels.value_counts().to_frame("Overall").T
    if grouping is not None:
        groups = labels.groupby(grouping.values).value_counts().unstack(fill_value=0)
        if not grouping.monthly:
            groups = groups.iloc[np.argsort(-groups.sum(axis="columns"), kind="stable")]
        counts = pd.concat([counts, groups])
    counts = counts.reindex(columns=LABELS).fillna(0).astype(int)
    rows = counts.sum(axis="columns")
    shares = pd.DataFrame({"rows": rows})
    for label in LABELS:
        shares[label] = counts[label] / rows
        shares[[f"{label}_low", f"{label}_high"]] = list(map(share_interval, counts[label], rows))
    return shares.rename_axis("group").reset_index()


def shares_section(shares: pd.DataFrame, grouping: Grouping | None, labels: list[str]) -> Section | None:
    overall, groups = shares.iloc[:1], shares.iloc[1:]
    reviews = int(overall["rows"].item())
    if not reviews:
        return None
    blocks: list[Block] = [Shares("", "", overall)]
    if grouping is not None:
        blocks += _by_group(groups, grouping, labels)
    paragraph = (
        f"Of {counted(reviews, 'labelled review')}, each counted once, unsure ones included. "
        "The ranges are 95% intervals for chance alone: they do not allow for wrong labels."
    )
    return Section("Sentiment", "What the customers said", [paragraph], blocks)


def _by_group(groups: pd.DataFrame, grouping: Grouping, labels: list[str]) -> list[Block]:
    shown = (groups[::-1] if grouping.monthly else groups).head(_MOST_GROUPS)
    which = "latest" if grouping.monthly else "largest"
    note = f"The {len(shown)} {which} of {len(groups):,}." if len(shown) < len(groups) else ""
    title = f"By month of {grouping.column}" if grouping.monthly else f"By {grouping.column}"
    blocks: list[Block] = [Shares(title, note, shown)]
    months = groups[groups["group"] != grouping.UNKNOWN]
    if grouping.monthly and len(months) > 1:
        blocks.insert(0, Chart("Month by month", "Bands are 95% intervals.", plots.trend(months, labels)))
    return blocks
