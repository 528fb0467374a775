"""Runs the `sentivote` command as a user would, and measures it."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_gb: float  # of the command's own process
    output: str

    @property
    def summary(self):
        return json.loads(self.output)

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.peak_gb:.2f} GB"


def sentivote(*arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "sentivote", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"sentivote {' '.join(command[3:])} failed")
    return Measured(time.perf_counter() - started, usage.ru_maxrss / 2**20, output)
