"""Which rows are not kept, and a few of each kind to read."""

import pandas as pd

from sentivote.keys import draw
from sentivote.reports.page.blocks import Block, Quote, Quotes, Section, Table
from sentivote.reports.wording import counted, excerpt, percent
from sentivote.sentiment import LABELS, Status

_EXAMPLES, _LONGEST_QUOTE = 4, 360
_MEANINGS = {
    Status.KEPT: "Labelled, with no reason to leave it out.",
    Status.TIE: "The votes are split, and the stars do not decide.",
    Status.UNSURE: "Labelled, but with too little confidence.",
    Status.RATING_CONFLICT: "The text says one thing and the stars another.",
    Status.NO_TEXT: "There is nothing to read.",
    Status.NO_VOTES: "Every labeler abstained.",
    Status.PENDING: "A vote failed or has not been paid for yet.",
}


def examples_section(table: pd.DataFrame, seed: int) -> Section:
    counts = table["status"].value_counts()
    statuses = pd.DataFrame(
        {"Status": status, "Rows": f"{rows:,}", "Share": percent(rows / len(table)), "Meaning": meaning}
        for status, meaning in _MEANINGS.items()
        if (rows := counts.get(status, 0))
    )
    blocks: list[Block] = [Table("", "", statuses, prose=("Meaning",))]
    for status in (Status.TIE, Status.UNSURE, Status.RATING_CONFLICT):
        texts = table[table["status"] == status].drop_duplicates("_key")
        picked = texts.iloc[draw(texts["_key"], seed, "report examples").argsort()[:_EXAMPLES]]
        if len(picked):
            note = f"{len(picked)} of {counted(len(texts), 'distinct text')}, picked at random."
            blocks.append(Quotes(f"Status: {status}", note, [_quote(row) for _, row in picked.iterrows()]))
    return Section("Rows", "Which rows are kept", ["No row is dropped: each has a status."], blocks)


def _quote(row: pd.Series) -> Quote:
    known = row.dropna()
    facts = [f"{percent(known['confidence'])} confident"] if "confidence" in known else []
    if "rating" in known:
        facts.append(f"rated {known['rating']:g}")
    cast = known.filter(regex="^vote_").rename(lambda column: column.removeprefix("vote_"))
    votes = {label: names for label in LABELS if (names := cast.index[cast == label].tolist())}
    return Quote(
        excerpt(row["text"], _LONGEST_QUOTE),
        known.get("label"),
        [*facts, f"id {excerpt(row['id'], 40)}"],
        votes,
    )
