"""SIGKILL at random moments of paid runs on the emulators, with the promises checked after each kill.

python -m benchmarks.kills [--kills 1000] [--seed 0]

Each workspace goes through `label` on a budget that is too small, `forget`, `retry`, and `label` of an
overlapping file. Each command is killed and run again until it ends; kills of `forget` come on top.
Commands are forked from a warm process and skip Prefect, so a kill costs a fraction of a second. Linux only.
"""

import argparse
import gc
import multiprocessing
import os
import random
import signal
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import chdir, closing, suppress
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
from tqdm import tqdm

import sentivote
from benchmarks import cloud_rig as rig
from sentivote.api import labeling
from sentivote.engine.budget import RunBudget
from sentivote.engine.executor import Executor
from sentivote.engine.labeling import carry_out
from sentivote.keys import text_keys
from sentivote.votes import Vote

SERVICES = ("google", "azure")  # one text a request, and ten
ROWS, USD_A_ROW = 24, 0.002
OPTIONS = {name: {"rate": "100000/s", "backoff": 0.001, "concurrency": 3} for name in SERVICES}
RUN = {"labelers": SERVICES, "ask_all": True, "language": "en", "consensus": "majority"}
MOST_KILLS = {"label": 16, "retry": 6, "forget": 1}  # of one command
ACKNOWLEDGED = Path("acknowledged")  # the votes whose commit returned, as the killed process saw it
PROMISES = (
    "votes lost after their commit",
    "texts sent again after their vote was committed",
    "commands whose bill, over all their kills, passed the budget",
    "times that the ledger held less than the bill",
    "forgotten reviews sent, stored or written again",
    "forget requests that left out a service that had the review",
    "commands that failed after a kill",
    "workspaces whose last labels lack a row or leave one pending",
)
LOST, BOUGHT_AGAIN, OVERSPENT, UNBOOKED, RETURNED, UNNAMED, BROKEN, INCOMPLETE = PROMISES


def serve_emulators(pipe, seed):
    """In a process of its own, since a process with threads cannot be forked safely."""
    with rig.emulator(
        dict.fromkeys(rig.SERVICES, (10**6,)), seed, faults=0.1, hang=0, latency=0.08
    ) as server:
        pipe.send(server.environment())
        idle = threading.active_count()
        while texts := pipe.recv():
            urlopen(f"{server.url}/counts").close()  # accepted after whatever a killed process had sent
            deadline = time.monotonic() + 30
            while threading.active_count() > idle:
                if time.monotonic() > deadline:
                    raise SystemExit("A connection to the emulators stayed open after its process ended.")
                time.sleep(0.001)
            services = {name: server.services[name] for name in SERVICES}
            received = {(name, text): one.received[text] for name, one in services.items() for text in texts}
            pipe.send((received, rig.total(server, "usd")))


def settle_and_acknowledge(budget, labeler, ticket, units, usd, answers, settle=RunBudget.settle):
    answers = list(answers)
    settle(budget, labeler, ticket, units, usd, answers)
    with ACKNOWLEDGED.open("a") as file:
        file.write("".join(f"{labeler} {key}\n" for key, answer, *_ in answers if isinstance(answer, Vote)))


def stored(query):
    with closing(sqlite3.connect(".sentivote/ledger.sqlite")) as ledger, suppress(sqlite3.OperationalError):
        return ledger.execute(query).fetchall()
    return []  # killed before it had tables


class Trial:
    def __init__(self, emulators, seed):
        self.emulators, self.chance = emulators, random.Random(seed)
        self.broken, self.kills, self.seconds, self.votes = Counter(), Counter(), {}, 0

    def workspace(self, number):
        words = ("Lovely", "Awful", "Plain")
        self.texts = [f"{words[row % 3]} lamp of shop {number}, shelf {row}" for row in range(ROWS + 8)]
        self.text_of = dict(zip(text_keys(self.texts), self.texts, strict=True))
        reviews = pd.DataFrame({"id": [f"R{7919 * row + 5}" for row in range(ROWS + 8)], "text": self.texts})
        reviews[:ROWS].to_csv("january.csv", index=False)
        reviews[8:].to_csv("february.csv", index=False)
        self.committed, self.forgotten, self.erasing = {}, {}, set()
        self.received, self.bill = self.ask_emulators()
        self.bill_before = self.bill
        ACKNOWLEDGED.touch()

        small = ROWS * USD_A_ROW * self.chance.uniform(0.4, 0.9)
        self.until_it_ends(
            "label", small, sentivote.label, "january.csv", "out.parquet", options=OPTIONS, **RUN
        )
        self.forget(reviews.iloc[self.chance.sample(range(8, ROWS), 2)])
        self.until_it_ends("retry", 1, sentivote.retry, "out.parquet")
        self.until_it_ends("label", 1, sentivote.label, "february.csv", "out.parquet", options=OPTIONS, **RUN)
        labels = pd.read_parquet("out.parquet")
        self.broken[RETURNED] += labels["text"].isin(self.forgotten).sum()
        complete = labels[~labels["status"].isin(["pending", "no_text"])]  # a service may abstain
        self.broken[INCOMPLETE] += set(complete["text"]) != set(self.texts[8:]) - set(self.forgotten)
        self.votes += len(self.committed)

    def forget(self, request):
        self.erasing = set(request["text"])
        had_it = {
            f"emulated-{name}"
            for (name, text), sent in self.received.items()
            if sent and text in self.erasing
        }

        def forget():
            Path("services").write_text(" ".join(sentivote.forget(request).attrs["summary"]["services"]))

        self.until_it_ends("forget", None, forget)
        self.broken[UNNAMED] += not had_it <= set(Path("services").read_text().split())
        self.forgotten = {text: [self.received[name, text] for name in SERVICES] for text in self.erasing}
        self.check()

    def until_it_ends(self, name, budget, verb, *arguments, **options):
        options |= {} if budget is None else {"budget": budget}
        bill_before, kills_left, ended = self.bill, MOST_KILLS[name], False
        Path("out.parquet").unlink(missing_ok=True)
        while not ended:
            requests = sum(self.received.values())
            status = self.run_and_kill(name, lambda: verb(*arguments, **options), kills_left > 0)
            self.check()
            if status == -signal.SIGKILL:
                kills_left -= 1
                self.kills[name, sum(self.received.values()) > requests] += 1
                # Killed between its last commit and its exit, a run is over, and the next has a new budget.
                delivered = budget is not None and Path("out.parquet").exists()
                ended = delivered and not stored("SELECT id FROM runs WHERE state = 'unfinished'")
            else:
                ended = True
                self.broken[BROKEN] += status != 0
        self.broken[OVERSPENT] += self.bill - bill_before > (budget or 0) + 1e-9

    def run_and_kill(self, name, command, mortal):
        """The moment is drawn from the time that this command has lately taken. Returns the exit status."""
        usual, began = self.seconds.get(name), time.monotonic()
        process = multiprocessing.get_context("fork").Process(target=command)
        process.start()
        process.join(self.chance.uniform(0, usual) if usual and mortal else None)
        process.kill()
        process.join()
        taken = time.monotonic() - began
        if process.exitcode == 0:
            self.seconds[name] = max(taken, 0.9 * (usual or 0))
        return process.exitcode

    def ask_emulators(self):
        self.emulators.send(self.texts)
        return self.emulators.recv()

    def check(self):
        self.received, self.bill = self.ask_emulators()
        if not Path(".sentivote/ledger.sqlite").exists():
            self.broken[UNBOOKED] += self.bill > self.bill_before
            return
        names = {id: name.removeprefix("emulated-") for id, name in stored("SELECT id, name FROM labelers")}
        answers = stored("SELECT labeler, key, answer, scores FROM answers")
        votes = {(names[labeler], self.text_of[key]): vote for labeler, key, *vote in answers if vote[0] >= 0}
        acknowledged = [line.split() for line in ACKNOWLEDGED.read_text().split("\n")[:-1]]
        for which in [*votes, *((names[int(labeler)], self.text_of[key]) for labeler, key in acknowledged)]:
            self.committed.setdefault(which, (votes.get(which, "missing"), self.received[which]))
        for which, (vote, sent) in self.committed.items():
            self.broken[LOST] += which[1] not in self.erasing and votes.get(which) != vote
            self.broken[BOUGHT_AGAIN] += self.received[which] > sent
        booked = sum(cost for (cost,) in stored("SELECT nanodollars FROM spending")) / 1e9
        self.broken[UNBOOKED] += booked < self.bill - self.bill_before - 1e-9

        held = {self.text_of[key] for _, key, *_ in answers}
        for file in Path(".sentivote").rglob("*.parquet") if self.forgotten else ():
            with suppress(ValueError, OSError):  # a draft that the kill cut short
                held.update(pd.read_parquet(file, columns=["text"])["text"])
        for text, sent in self.forgotten.items():
            self.broken[RETURNED] += text in held or sent != [self.received[name, text] for name in SERVICES]


def warm_up():
    """Everything that loads on first use does so here, once."""
    pd.DataFrame({"id": ["a"], "text": ["A lamp"]}).to_csv("in.csv", index=False)
    sentivote.label("in.csv", "out.parquet", budget=1, options=OPTIONS, **RUN)
    sentivote.retry(budget=1)
    sentivote.forget("in.csv")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve_emulators, args=(theirs, arguments.seed), daemon=True)
    server.start()
    theirs.close()
    os.environ.update(ours.recv())
    labeling._in_a_flow = lambda run, settings: carry_out(run.id, settings, Executor())
    RunBudget.settle = settle_and_acknowledge
    tqdm.set_lock(threading.RLock())  # forks would share its own, and one killed with it would hang the rest

    trial, workspaces = Trial(ours, arguments.seed), 0
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        warm_up()
    gc.collect()  # closes the warm-up's connections, which the emulators would wait for
    gc.freeze()  # or each fork would copy the pages that the collector walks
    while trial.kills.total() - trial.kills["forget", False] < arguments.kills:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            trial.workspace(workspaces)
        workspaces += 1
        print(f"{trial.kills.total():,} kills, {trial.broken.total()} faults", file=sys.stderr)
    ours.send(None)
    server.join()

    print(f"{trial.kills.total():,} kills in {workspaces} workspaces, with {trial.votes:,} votes committed")
    for name in ("label", "retry", "forget"):
        print(
            f"  {name}: {trial.kills[name, True]} after a request, {trial.kills[name, False]} with none sent"
        )
    print(f"{sum(os.times()[:4]):.0f} s of CPU")
    results = [
        rig.check(f"{trial.broken[promise]} {promise}", not trial.broken[promise]) for promise in PROMISES
    ]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
