"""`learned` beside Snorkel, crowd-kit and cleanlab on the same votes, scored on held-out rows.

python -m benchmarks.label_quality DATA_FOLDER --cache FOLDER
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.consensus_peers import peer_probabilities, supervised
from benchmarks.fit_priors import fit_priors
from benchmarks.voted_sets import FIVE, RECORDED, VotedSets, parser
from sentivote.consensus import make_consensus
from sentivote.consensus.base import Verdict
from sentivote.consensus.learned.priors import Priors, shipped_priors
from sentivote.consensus.majority import majority_labels
from sentivote.metrics import classification_metrics, paired_bootstrap
from sentivote.options import DEFAULT_PANEL
from sentivote.sentiment import NEUTRAL, NO_LABEL, Codes, Floats, Mask, Status, star_labels
from sentivote.votes import Evidence

PANELS = {"five": FIVE, "default": DEFAULT_PANEL, "recorded": ()}
FOREIGN = ("arabic", "hotels")
CASES = [
    *((name, panel) for name in ("cebab", "dynasent", "airline") for panel in ("five", "default")),
    *((name, "recorded") for name in RECORDED),
    *((name, "default") for name in FOREIGN),
]
# Sets of one kind leave the priors together.
LEFT_OUT = [("cebab",), ("dynasent",), RECORDED, FOREIGN]
DRAWS = 20


def learned(
    evidence: Evidence, priors: Priors, taught: Mask | None = None, max_error: float | None = None
) -> Verdict:
    """Fitted to the votes of all rows, and to the gold of `taught` rows only."""
    method = make_consensus("learned", max_error=max_error)
    method.priors = priors
    votes = replace(evidence, gold=np.full(len(evidence), NO_LABEL, np.int8))
    return method.fit(votes, None if taught is None else evidence.take(taught)).decide(votes)


def error(evidence: Evidence, labels: Codes, rows: Mask) -> float:
    return 100 * float((labels != evidence.gold)[rows].mean()) if rows.any() else np.nan


def figures(evidence: Evidence, rows: Mask, labels: Codes, chances: Floats | None = None) -> dict[str, float]:
    metrics = classification_metrics(
        evidence.gold[rows], labels[rows], None if chances is None else chances[rows]
    )
    result = {"error": error(evidence, labels, rows), "macro-F1": metrics["macro_f1"], "ECE": metrics["ece"]}
    if chances is not None:
        ranked = np.flatnonzero(rows)[np.argsort(-np.nan_to_num(chances[rows]).max(axis=1), kind="stable")]
        surest = np.isin(np.arange(len(rows)), ranked[: int(np.ceil(0.88 * len(ranked)))])
        result["error of surest 88%"] = error(evidence, labels, surest)
    return result


def compare(evidence: Evidence, rows: Mask, without_this_set: Priors, with_peers: bool) -> None:
    priors = shipped_priors()
    unnamed = {section: numbers for section, numbers in priors.items() if not section.startswith("labeler")}
    plain = {one.voter.name[:30]: one.labels for one in evidence.ballots}
    plain |= {"stars": star_labels(evidence.stars), "majority": majority_labels(evidence)}
    table = {name: figures(evidence, rows, labels) for name, labels in plain.items()}
    peers = dict(peer_probabilities(evidence)) if with_peers else {}
    table |= {
        name: figures(evidence, rows, chances.argmax(axis=1), chances) for name, chances in peers.items()
    }

    ours = learned(evidence, priors)
    verdicts = {
        "learned": ours,
        "learned, priors without this set": learned(evidence, without_this_set),
        "learned, labelers unknown": learned(evidence, unnamed),
        "majority, filtered": make_consensus("majority").decide(evidence),
    }
    for name, verdict in verdicts.items():
        kept = rows & (verdict.status == Status.KEPT)
        table[name] = figures(evidence, rows, verdict.labels, verdict.probabilities) | {
            "kept": 100 * kept.sum() / rows.sum(),
            "error of kept": error(evidence, verdict.labels, kept),
            "neutral kept": (verdict.labels[kept] == NEUTRAL).sum(),
        }
    print(pd.DataFrame(table).T.astype(float).round(3).to_string(na_rep=""))
    if peers:
        best = min(peers, key=lambda name: table[name]["error"])
        lead = paired_bootstrap(evidence.gold[rows], ours.labels[rows], peers[best].argmax(axis=1)[rows])
        print("Lead over {}: {difference:+.1%} ({low:+.1%} to {high:+.1%})".format(best, **lead))


def with_gold_rows(evidence: Evidence, rows: Mask, priors: Priors, count: int) -> dict[str, float]:
    """Means over random draws of `count` held-out rows as gold, scored on the other held-out rows."""
    before, results = learned(evidence, priors).labels, []
    for seed in range(DRAWS):
        drawn = np.random.default_rng(seed).choice(np.flatnonzero(rows), count, replace=False)
        taught = np.isin(np.arange(len(rows)), drawn)
        verdict, scored = learned(evidence, priors, taught, max_error=0.05), rows & ~taught
        kept = scored & (verdict.status == Status.KEPT)
        results.append(
            {
                "no gold": error(evidence, before, scored),
                "learned": error(evidence, verdict.labels, scored),
                "logistic regression": error(evidence, supervised(evidence, taught), scored),
                "kept at 0.05": 100 * kept.sum() / scored.sum(),
                "error of kept": error(evidence, verdict.labels, kept),
            }
        )
    return pd.DataFrame(results).mean().to_dict()


def main() -> None:
    arguments = parser(__doc__).parse_args()
    sets, shipped = VotedSets(arguments.data, arguments.cache), shipped_priors()
    without = {}
    for names in LEFT_OUT:
        without |= dict.fromkeys(names, fit_priors(sets, without=names))
    taught = {}
    for name, panel in CASES:
        evidence, design = sets.load(name, PANELS[panel])
        rows = ~design & (evidence.gold != NO_LABEL)
        print(f"\n{name}, {panel} panel: {rows.sum():,} held-out rows")
        compare(evidence, rows, without.get(name, shipped), with_peers=name not in FOREIGN)
        if panel == "five" or name == "waimai":
            for count in (50, 100):
                taught[name, "shipped", count] = with_gold_rows(evidence, rows, shipped, count)
            if panel == "five" and name in without:
                taught[name, "without this set", 50] = with_gold_rows(evidence, rows, without[name], 50)
    print("\nWith gold rows, by set, priors and count")
    print(pd.DataFrame(taught).T.round(1).to_string())


if __name__ == "__main__":
    main()
