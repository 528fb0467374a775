"""Fitting 1,000,000 rows of votes: the default panel's on CEBaB, drawn with replacement.

python -m benchmarks.consensus_speed DATA_FOLDER --cache FOLDER
"""

import resource
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.model_cache import cached_models
from benchmarks.voted_sets import as_in_a_votes_file, parser, reported_rows, voted
from sentivote.consensus import make_consensus
from sentivote.options import DEFAULT_PANEL

ROWS = 1_000_000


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
    with cached_models(arguments.cache):
        evidence = replace(voted(reported_rows(arguments.data, "cebab"), DEFAULT_PANEL), vectors=None)
    evidence = evidence.take(np.random.default_rng(0).integers(len(evidence), size=ROWS))
    from_file = replace(
        evidence, ballots=tuple(as_in_a_votes_file(one, "confidence") for one in evidence.ballots)
    )
    for title, votes in {"scores": evidence, "labels and confidences": from_file}.items():
        method = timed(f"learned on {title}, fit", make_consensus("learned").fit, votes)
        timed(f"learned on {title}, all probabilities", method.predict_proba, votes)
    print(f"Peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")

    from snorkel.labeling.model import LabelModel  # only now, to keep its memory out of ours

    matrix, peer = evidence.labels.astype(int), LabelModel(cardinality=3, verbose=False)
    timed("Snorkel, fit", lambda: peer.fit(matrix, seed=0, progress_bar=False))
    timed("Snorkel, all probabilities", peer.predict_proba, matrix)


if __name__ == "__main__":
    main()
