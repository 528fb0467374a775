"""What asking only where it matters saves, on recorded answers of real services.

    python -m benchmarks.cost DATA_FOLDER

The planner replays the recordings, so nothing is sent. Every figure includes the pilot and the audits.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.datasets import RECORDED_USD_PER_10K, load, recorded
from sentivote.consensus import make_consensus
from sentivote.identity import identities
from sentivote.keys import draw, text_keys
from sentivote.planning.plan import plan
from sentivote.planning.problem import Outcome, Problem, with_votes_of
from sentivote.reviews import read_gold, read_votes
from sentivote.votes import Evidence

SETS = ("yelp", "imdb", "waimai")
TOLERANCES = (0.005, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08)


class Replay:
    def __init__(self, recording, usd):
        self.recording, self.usd = recording, np.array(usd)
        self.asked = np.zeros((len(usd), len(recording)), bool)

    def evidence(self, rows):
        known = self.recording.take(rows)
        ballots = [one.only(self.asked[voter, rows]) for voter, one in enumerate(known.ballots)]
        return Evidence.of(ballots, texts=known.texts, classes=known.classes)

    def ask(self, rows, voters):
        self.asked[np.ix_(voters, rows)] = True

    def prices(self, rows, voters):
        return self.usd[voters] @ ~self.asked[np.ix_(voters, rows)]

    def money_left(self):
        return np.inf

    def share_of_bill(self):
        return self.usd @ self.asked.mean(axis=1) / self.usd.sum()


def fit(sample):
    return make_consensus("learned").fit(sample).predict_proba


def replayed(recording, keys, usd, tolerance, seed):
    order = np.argsort(draw(keys, seed, "pilot"))
    # The recorded lexicon runs locally, so its nominal price stands for its time.
    prices = [price if price > 1e-6 else 0.0 for price in usd]
    problem = Problem(order, np.ones(len(order)), prices, [1e-4] * len(usd), fit, tolerance=tolerance)
    replay = Replay(recording, usd)
    outcome = Outcome.blank(len(order))
    for step in plan(problem, replay, outcome):
        replay.ask(step.rows, step.voters)
    known = replay.evidence(np.arange(len(order)))
    voted = fit(known.take(outcome.sampled))(known)
    labels = np.where(known.fully_answered[:, None], voted, outcome.forecast).argmax(axis=1)
    return labels, replay.share_of_bill()


def measure(folder, name, seeds):
    votes, gold_table = recorded(folder, name)
    ids, ballots, classes = read_votes(votes)
    gold = read_gold(gold_table).match(identities(pd.DataFrame({"id": ids})))
    texts = (
        None
        if name == "yelp"
        else load(folder, name).set_index("id")["text"].reindex(ids).fillna("").to_numpy(object)
    )
    recording = Evidence.of(ballots, texts=texts, classes=classes)
    names = [one.voter.name for one in ballots]
    usd = [RECORDED_USD_PER_10K[labeler] / 10_000 for labeler in names]
    full = fit(recording)(recording).argmax(axis=1)

    def line(way, labels, bill):
        return {
            "set": name,
            "way": way,
            "bill": bill,
            "error": (labels != gold).mean(),
            "differ": (labels != full).mean(),
        }

    yield line("ask all", full, 1.0)
    for tolerance in TOLERANCES:
        for seed in range(seeds):
            yield line(f"tolerance {tolerance}", *replayed(recording, text_keys(ids), usd, tolerance, seed))
    # Each subset is given the full panel's reliabilities for nothing, which flatters it.
    for subset in (chosen for size in range(1, len(usd)) for chosen in combinations(range(len(usd)), size)):
        labels = fit(recording)(with_votes_of(recording, subset)).argmax(axis=1)
        yield line(
            "only " + "+".join(names[voter] for voter in subset),
            labels,
            sum(usd[voter] for voter in subset) / sum(usd),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    lines = pd.DataFrame(line for name in SETS for line in measure(arguments.folder, name, arguments.seeds))
    table = lines.pivot_table(index="way", columns="set", sort=False, margins=True, margins_name="mean")
    print((100 * table.drop(index="mean")).round(1).to_string())


if __name__ == "__main__":
    main()
