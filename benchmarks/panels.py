"""Each candidate for the default panel: its error with `learned` on held-out rows, and its processor time.

python -m benchmarks.panels DATA_FOLDER --cache FOLDER
"""

import pandas as pd

from benchmarks.voted_sets import FIVE, NLPTOWN, SST2, VotedSets, parser
from sentivote.consensus import make_consensus
from sentivote.options import DEFAULT_PANEL
from sentivote.sentiment import NO_LABEL

CANDIDATES = {
    "three lexicons": ("vader", "textblob", "afinn"),
    "vader, nlptown": ("vader", NLPTOWN),
    "vader, nlptown, SST-2": ("vader", NLPTOWN, SST2),
    "default": DEFAULT_PANEL,
    "default and SST-2": (*DEFAULT_PANEL, SST2),
    "five": FIVE,
}


def main() -> None:
    arguments = parser(__doc__).parse_args()
    sets, table = VotedSets(arguments.data, arguments.cache), {}
    for title, panel in CANDIDATES.items():
        table[title] = {"ms a review": 1000 * sum(sets.seconds_per_text("cebab", spec) for spec in panel)}
        for name in ("cebab", "dynasent", "airline"):
            evidence, design = sets.load(name, panel)
            wrong = make_consensus("learned").fit(evidence).decide(evidence).labels != evidence.gold
            table[title][name] = 100 * wrong[~design & (evidence.gold != NO_LABEL)].mean()
    print(pd.DataFrame(table).T.round(1).to_string())

    flipkart, _ = sets.load("flipkart", DEFAULT_PANEL)
    verdict = make_consensus("learned").fit(flipkart).decide(flipkart)
    print("\nFlipkart, default panel: status by label code")
    print(pd.crosstab(verdict.status, verdict.labels, margins=True).to_string())


if __name__ == "__main__":
    main()
