"""Record the default panel's votes on the model-written reviews, which no shipped weight was fitted to.

python -m tests.consensus.record_votes
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.voted_sets import voted
from sentivote.options import DEFAULT_PANEL

HERE = Path(__file__).parent
DATA = HERE.parents[1] / "data"


def reviews():
    sample = pd.read_csv(DATA / "sample_reviews.csv").merge(pd.read_csv(DATA / "sample_gold.csv"), on="id")
    return pd.concat([sample, pd.read_csv(HERE / "hard_reviews.csv")], ignore_index=True)


if __name__ == "__main__":
    recorded = [
        {
            "voter": asdict(one.voter),
            "labels": one.labels.tolist(),
            "scores": np.nan_to_num(one.scores).round(4).tolist(),
        }
        for one in voted(reviews(), DEFAULT_PANEL).ballots
    ]
    (HERE / "recorded_votes.json").write_text(json.dumps(recorded, separators=(",", ":")) + "\n")
