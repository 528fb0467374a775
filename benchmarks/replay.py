"""`replay:FILE`: an LLM's recorded answers as a paid labeler, at a dollar a text. It sends nothing."""

import pandas as pd

from sentivote import plugins
from sentivote.labelers.base import Labeler
from sentivote.sentiment import ALL_CLASSES, LABELS, PROBABILITY_COLUMNS
from sentivote.votes import Abstention, Vote, Voter


class Replay(Labeler):
    """The file has `text`, `label` and, if the server gave them, the labels' probabilities."""

    needs_argument = True
    remote, unit, usd_per_unit = True, "text", 1.0
    voter = Voter("llm", "llm", "probability", LABELS, ALL_CLASSES)

    @property
    def fingerprint(self):
        return f"replay {self.argument}"

    def units(self, text):
        return 1

    def ask(self, texts, languages):
        recorded = pd.read_parquet(self.argument).drop_duplicates("text").set_index("text")
        rows = recorded.reindex(texts, columns=["label", *PROBABILITY_COLUMNS]).itertuples(index=False)
        return [
            Vote(LABELS.index(label), tuple(scores)) if label in LABELS else Abstention("no answer")
            for label, *scores in rows
        ]

    def ask_paying(self, texts, languages, budget):
        for place, answer in enumerate(self.ask(texts, languages)):
            if (ticket := budget.reserve(1, self.usd_per_unit)) is not None:
                budget.settle(ticket, 1, self.usd_per_unit, {place: answer})


def install():
    plugins.LABELERS.built_in["replay"] = f"{__name__}:Replay"
