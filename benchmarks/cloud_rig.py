"""What the cloud demonstrations share: reviews, emulators, and the command in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.datasets import load
from sentivote.emulator import Conditions, Emulator

SERVICES = ("google", "amazon", "watson", "azure")
REAL_LIMITS = {"google": (600, "min"), "amazon": (10, "s"), "watson": (150, "s"), "azure": (1000, "min")}
HIGH_LIMITS = {name: (100 * limit, period) for name, (limit, period) in REAL_LIMITS.items()}


def parser(description, rows=20_000):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of benchmark data")
    arguments.add_argument("--rows", type=int, default=rows)
    arguments.add_argument("--seed", type=int, default=0)
    return arguments


@contextmanager
def work_folder(arguments):
    """A new folder that holds reviews.csv, and the distinct texts in that file."""
    with tempfile.TemporaryDirectory() as name:
        reviews = load(arguments.data, "flipkart", arguments.rows, arguments.seed)
        reviews.to_csv(Path(name, "reviews.csv"), index=False)
        yield Path(name), [text for text in reviews["text"].unique() if text.strip()]


def emulator(limits, seed=0, **conditions):
    return Emulator({name: Conditions(limit=limits[name][0], **conditions) for name in SERVICES}, seed=seed)


def panel(limits, **options):
    """Flags that put every text to the four services, at these rates."""
    flags = ["--labelers", ",".join(SERVICES), "--ask-all"]
    for name, (limit, period) in limits.items():
        for key, value in ({"rate": f"{limit}/{period}"} | options).items():
            flags += ["--set", f"{name}.{key}={value}"]
    return flags


@dataclass
class Finished:
    status: int
    summary: dict | None
    message: str
    seconds: float


class Command:
    """`sentivote ... --json`, started in `folder` with the emulators' variables."""

    def __init__(self, folder, server, *arguments):
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "sentivote", *map(str, arguments), "--json"],
            cwd=folder,
            env=os.environ | server.environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def signal(self, number):
        """To the command and its children, as a terminal sends Ctrl-C."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, number)

    def wait_until(self, condition):
        while not condition():
            if self.process.poll() is not None:
                raise SystemExit(f"The command ended early: {self.finish()}")
            time.sleep(0.01)

    def finish(self):
        out, errors = self.process.communicate()
        summary = json.loads(out) if out.strip() else None
        return Finished(self.process.returncode, summary, errors.strip(), time.monotonic() - self.began)


def label(folder, server, flags, out):
    return Command(folder, server, "label", "reviews.csv", *flags, "--budget", 1000, "--out", out)


def total(server, count):
    return sum(getattr(counts, count) for counts in server.counts().values())


def check(claim, holds):
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    return bool(holds)
