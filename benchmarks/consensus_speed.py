"""Fitting 1,000,000 rows of five votes: CEBaB's, drawn with replacement.

python -m benchmarks.consensus_speed DATA_FOLDER --cache FOLDER
"""

import resource
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.voted_sets import FIVE, VotedSets, as_in_a_votes_file, parser
from sentivote.consensus import make_consensus

ROWS = 1_000_000
CROWD_KIT_ROUNDS = 3  # of its default 100, so its time is a lower bound


def timed(title: str, work: Callable[..., Any], *arguments: Any, repeats: int = 3) -> Any:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work(*arguments)
        seconds.append(time.perf_counter() - start)
    print(f"{title}: {min(seconds):.2f} s", flush=True)
    return result


def main() -> None:
    arguments = parser(__doc__).parse_args()
    evidence, _ = VotedSets(arguments.data, arguments.cache).load("cebab", FIVE)
    evidence = evidence.take(np.random.default_rng(0).integers(len(evidence), size=ROWS))
    from_file = replace(
        evidence, ballots=tuple(as_in_a_votes_file(one, "confidence") for one in evidence.ballots)
    )
    for title, votes in {"scores": evidence, "labels and confidences": from_file}.items():
        method = timed(f"learned on {title}, fit", make_consensus("learned").fit, votes)
        timed(f"learned on {title}, all probabilities", method.predict_proba, votes)
    print(f"Peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")

    from benchmarks import consensus_peers as peers  # only now, to keep their memory out of ours

    matrix = evidence.labels.astype(int)
    model = timed("Snorkel, fit", peers.fit_snorkel, matrix, 3)
    timed("Snorkel, all probabilities", model.predict_proba, matrix)
    crowd_kit = peers.DawidSkene(n_iter=CROWD_KIT_ROUNDS)
    timed(f"crowd-kit, {CROWD_KIT_ROUNDS} rounds", crowd_kit.fit, peers.long_table(matrix), repeats=1)


if __name__ == "__main__":
    main()
