"""What each voter and each term of `learned` is worth on sets left out, and its error on recorded services.

python -m benchmarks.label_model DATA_FOLDER --cache FOLDER
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import pandas as pd

from benchmarks.datasets import HUMAN_SETS
from benchmarks.label_quality import unseen
from benchmarks.model_cache import cached_models
from benchmarks.voted_sets import RECORDED, parser, recorded, reported_rows, voted, without_gold
from sentivote.consensus import make_consensus
from sentivote.consensus.learned import model, trust
from sentivote.options import DEFAULT_PANEL
from sentivote.votes import Evidence

TERMS = {
    "learned trust": patch.object(trust, "PULL", 1e6),
    "confidence that grows with trust": patch.object(model, "GAIN_FROM_TRUST", 0),
    "learned shares": patch.object(model, "PRIOR_ROWS", 1e9),
}


def errors(evidence: Evidence) -> pd.Series:
    votes = without_gold(evidence)
    return pd.Series(make_consensus("learned").fit(votes).decide(votes).labels != evidence.gold)


def ablations(evidence: Evidence) -> dict[str, float]:
    inputs = {"the stars": evidence.without_stars()}
    for one in evidence.ballots if evidence.texts is not None else ():
        others = tuple(other for other in evidence.ballots if other is not one)
        inputs[one.voter.name] = replace(evidence, ballots=others)
    result = {}
    for name in ("nothing", *TERMS, *inputs):
        with TERMS.get(name, nullcontext()):
            result[f"without {name}"] = 100 * errors(inputs.get(name, evidence)).mean()
    return result


def main() -> None:
    arguments = parser(__doc__).parse_args()
    table = {}
    with cached_models(arguments.cache):
        for name in (*HUMAN_SETS, "cebab"):
            with unseen(arguments.data, name):
                table[name] = ablations(voted(reported_rows(arguments.data, name), DEFAULT_PANEL))
    by_set = pd.DataFrame(table)
    means = {"13 sets": by_set[list(HUMAN_SETS)].mean(axis=1), "CEBaB": by_set["cebab"]}
    services = {name: recorded(arguments.data, name) for name in RECORDED}
    means["recorded"] = pd.DataFrame([ablations(evidence) for evidence, _ in services.values()]).mean()
    print(pd.DataFrame(means).reindex(by_set.index).round(1).to_string(na_rep=""))
    for name, (evidence, design) in services.items():
        wrong = errors(evidence)
        print(f"{name}: {wrong.mean():.1%} of all rows, {wrong[~design].mean():.1%} of the held-out half")


if __name__ == "__main__":
    main()
