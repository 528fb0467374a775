"""Deploy examples/prefect.yaml, delete the folder that it was deployed from, and run it on a real worker.

python -m benchmarks.prefect_worker
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from sentivote.emulator import Emulator

ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    print("$", *command, flush=True)
    return subprocess.run(
        [sys.executable, "-m", *command], cwd=cwd, check=True, stdout=subprocess.PIPE
    ).stdout


def main(scratch):
    os.environ["PREFECT_HOME"] = str(scratch / "prefect")
    os.environ.pop("PREFECT_API_URL", None)
    from sentivote.flows.server import password_file, scheduling_api

    data, deployer = scratch / "data", scratch / "deployer"
    (data / "exports").mkdir(parents=True)
    deployer.mkdir()
    example = (ROOT / "examples" / "prefect.yaml").read_text()
    (deployer / "prefect.yaml").write_text(example.replace("/data", str(data)))
    texts = [f"{('Lovely', 'Awful')[number % 2]} lamp, number {number}" for number in range(40)]
    reviews = pd.DataFrame({"review_id": [f"r{n}" for n in range(40)], "body": texts, "stars": [5, 1] * 20})
    reviews.to_csv(data / "exports" / "monday.csv", index=False)

    with Emulator() as emulator, scheduling_api(0) as url:
        password = password_file().read_text().strip()
        os.environ.update(emulator.environment(), PREFECT_API_URL=url, PREFECT_API_AUTH_STRING=password)
        run("prefect", "work-pool", "create", "reviews", "--type", "process", cwd=deployer)
        run("prefect", "--no-prompt", "deploy", "--all", cwd=deployer)
        run("prefect", "deployment", "run", "sentivote-scheduled/nightly", cwd=deployer)
        shutil.rmtree(deployer)
        run("prefect", "worker", "start", "--pool", "reviews", "--run-once", cwd=scratch)
        sent = emulator.counts()["amazon"].texts
    status = json.loads(run("sentivote", "status", "--workspace", data / "sentivote", "--json", cwd=scratch))
    print(f"Texts that the emulated Amazon got: {sent}. Runs: {status['runs']}")
    assert sent and list((data / "sentivote" / "snapshots").iterdir())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
