"""Runs that are disturbed in every way end with a clean run's labels, and pay for nothing twice.

python -m benchmarks.cloud_faults DATA_FOLDER kills      failing requests, an outage and ten kills
python -m benchmarks.cloud_faults DATA_FOLDER accidents  Ctrl-C, a full disk and a second run (Linux)
"""

import random
import resource
import signal
import time
from collections import Counter
from pathlib import Path

import pandas as pd

from benchmarks import cloud_rig as rig
from sentivote.keys import text_keys
from sentivote.labelers import make_labeler
from sentivote.masking import mask_contacts
from sentivote.store.workspace import Workspace
from sentivote.votes import FAILED

LATENCY, TIMEOUT = 0.02, 2
FLAGS = rig.panel(rig.HIGH_LIMITS, timeout=TIMEOUT, backoff=0.02)
KILLS, KILLS_BY_THE_CLOCK, SECONDS_TO_START = 10, 2, 6


class Witness:
    """Compares the ledger with what the emulators saw, each time that a run is cut short."""

    def __init__(self, folder, server, texts):
        self.workspace, self.server = Workspace(folder / ".sentivote"), server
        self.sent_as = dict(zip(text_keys(texts), map(mask_contacts, texts), strict=True))
        # Texts that differ only in what is masked look alike to an emulator.
        self.lookalikes = {text for text, count in Counter(self.sent_as.values()).items() if count > 1}
        self.committed = {}
        self.in_flight = {name: Counter() for name in rig.SERVICES}
        self.overfull = []

    def answers(self):
        query = (
            "SELECT name, key, answer, scores FROM answers JOIN labelers ON id = labeler WHERE answer != ?"
        )
        with self.workspace.ledger() as ledger:
            rows = ledger.rows(query, FAILED)
        return {(name.removeprefix("emulated-"), self.sent_as[key]): vote for name, key, *vote in rows}

    def look(self):
        time.sleep(0.2)  # requests already on the wire still arrive
        answers = self.answers()
        for (name, text), vote in answers.items():
            if text not in self.lookalikes:
                self.committed.setdefault((name, text), (vote, self.server.services[name].received[text]))
        for name, earlier in self.in_flight.items():
            answered = self.server.services[name].answered
            lost = [text for text in answered if answered[text] - earlier[text] > ((name, text) in answers)]
            lost = set(lost) - self.lookalikes
            earlier.update(lost)
            adapter = make_labeler(name)
            if len(lost) > adapter.options.concurrency * adapter.texts_a_request:
                self.overfull.append((name, len(lost)))

    def verdicts(self):
        answers, services = self.answers(), self.server.services
        lost = sum(answers.get(which) != vote for which, (vote, _) in self.committed.items())
        resent = sum(
            services[name].received[text] > sent for (name, text), (_, sent) in self.committed.items()
        )
        repeats = {
            name: Counter(
                {
                    text: count - 1
                    for text, count in services[name].answered.items()
                    if text not in self.lookalikes
                }
            )
            for name in rig.SERVICES
        }
        unexplained = sum((repeats[name] - self.in_flight[name]).total() for name in rig.SERVICES)
        twice = {name: repeat.total() for name, repeat in repeats.items()}
        return [
            rig.check(f"of {len(self.committed):,} votes committed at a stop, {lost} were lost", not lost),
            rig.check(f"{resent} of their texts were sent again", not resent),
            rig.check(f"answered twice: {twice}; {unexplained} not in flight at a stop", not unexplained),
            rig.check(f"never more in flight than the concurrency allows {self.overfull}", not self.overfull),
        ]


def once_under_way(command, server, more_requests):
    goal = rig.total(server, "requests") + more_requests
    command.wait_until(lambda: rig.total(server, "requests") >= goal)


def kills(folder, server, witness, texts, chance):
    azure = server.services["azure"]
    usual = azure.conditions
    by_the_clock = chance.sample(range(KILLS), KILLS_BY_THE_CLOCK)
    for kill in range(KILLS):
        if kill == 1:
            azure.conditions = usual.model_copy(update={"state": "down"})
        command = rig.label(folder, server, FLAGS, "labels.csv")
        if kill in by_the_clock:
            time.sleep(chance.uniform(0, SECONDS_TO_START))
        else:
            once_under_way(command, server, chance.randint(1, len(texts) // 4))
        command.signal(signal.SIGKILL)
        command.finish()
        witness.look()
        print(f"kill {kill + 1}: {len(witness.committed):,} votes committed", flush=True)
    in_outage = rig.label(folder, server, FLAGS, "labels.csv").finish()
    witness.look()
    azure.conditions = usual
    retried = rig.Command(folder, server, "retry", "--budget", 1000, "--out", "labels.csv").finish()
    return [
        rig.check(f"in Azure's outage: status 3, {in_outage.summary['status']}", in_outage.status == 3),
        rig.check(f"retry: status 0, asked {retried.summary['asked']}", retried.status == 0),
    ]


def accidents(folder, server, witness, texts, chance):
    command = rig.label(folder, server, FLAGS, "labels.csv")
    once_under_way(command, server, len(texts) // 10)
    pressed = time.monotonic()
    command.signal(signal.SIGINT)
    interrupted, seconds = command.finish(), time.monotonic() - pressed
    witness.look()
    wasted = sum(flight.total() for flight in witness.in_flight.values())

    command = rig.label(folder, server, FLAGS, "labels.csv")
    once_under_way(command, server, len(texts) // 10)
    resource.prlimit(command.process.pid, resource.RLIMIT_FSIZE, (0, 0))  # every write to a file now fails
    full = command.finish()
    witness.look()

    command = rig.label(folder, server, FLAGS, "labels.csv")
    once_under_way(command, server, 1)
    second = rig.label(folder, server, FLAGS, "second.csv").finish()
    first = command.finish()
    return [
        rig.check(
            f"Ctrl-C: status 130 in {seconds:.1f} s, {wasted} answers lost",
            (interrupted.status, wasted) == (130, 0),
        ),
        rig.check(
            f"full disk: status 1, {full.message}", full.status == 1 and "Traceback" not in full.message
        ),
        rig.check(f"second run: status 2, {second.message}", (second.status, first.status) == (2, 0)),
    ]


def clean_labels(arguments):
    if arguments.labels:
        return pd.read_csv(arguments.labels)
    with rig.work_folder(arguments) as (folder, _), rig.emulator(rig.HIGH_LIMITS) as server:
        rig.label(folder, server, FLAGS, "labels.csv").finish()
        return pd.read_csv(folder / "labels.csv")


def main():
    parser = rig.parser(__doc__)
    parser.add_argument("trial", choices=("kills", "accidents"))
    parser.add_argument(
        "--labels", type=Path, help="a clean run's labels, kept by cloud_rate; by default made anew"
    )
    arguments = parser.parse_args()
    clean = clean_labels(arguments)
    trial, faults = (kills, 0.2) if arguments.trial == "kills" else (accidents, 0)
    emulator = rig.emulator(rig.HIGH_LIMITS, arguments.seed, latency=LATENCY, faults=faults, hang=2 * TIMEOUT)
    with rig.work_folder(arguments) as (folder, texts), emulator as server:
        witness = Witness(folder, server, texts)
        results = trial(folder, server, witness, texts, random.Random(arguments.seed)) + witness.verdicts()
        same = pd.read_csv(folder / "labels.csv").equals(clean)
        results.append(rig.check(f"every cell of the {len(clean):,} rows equals a clean run's", same))
        with witness.workspace.ledger() as ledger:
            spent = ledger.rows("SELECT total(nanodollars) FROM spending")[0][0] / 1e9
        bill = rig.total(server, "usd")
        results.append(
            rig.check(f"the ledger's ${spent:.4f} covers the bill of ${bill:.4f}", spent >= bill - 1e-9)
        )
        injected = sum((Counter(counts.faults) for counts in server.counts().values()), Counter())
        print(f"{rig.total(server, 'requests'):,} requests, {injected.total():,} faults: {dict(injected)}")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
