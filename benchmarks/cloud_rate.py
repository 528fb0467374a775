"""A clean run at 100 ms latency: its time beside the rate limits and plain loops, its bill beside the quote.

python -m benchmarks.cloud_rate DATA_FOLDER [--google 6000] [--labels FILE]
"""

import math
import os
import time
from pathlib import Path

from benchmarks import cloud_rig as rig
from sentivote.labelers import make_labeler

LATENCY = 0.1
TEXTS_A_REQUEST = {"google": 1, "amazon": 25, "watson": 1, "azure": 10}
LOOP_REQUESTS = 20
PLAIN_CALLS = {
    "google": lambda client, texts: client.analyze_sentiment(
        document={"content": texts[0], "type_": "PLAIN_TEXT", "language_code": "en"}
    ),
    "amazon": lambda client, texts: client.batch_detect_sentiment(TextList=texts, LanguageCode="en"),
    "watson": lambda client, texts: client.analyze(
        {"sentiment": {}}, text=texts[0], language="en", headers={"Authorization": "Bearer emulator"}
    ),
    "azure": lambda client, texts: client.analyze_sentiment(texts, language="en"),
}


def seconds_allowed(requests, limit, period):
    """The least time at a steady rate, and the least with every window used up at its start."""
    window = {"s": 1, "min": 60}[period]
    return requests / limit * window, (requests - 1) // limit * window + LATENCY


def plain_loop_seconds(name, texts):
    """One request after another, with full batches and no text twice; scaled up from a sample."""
    client, size = make_labeler(name).connect(), TEXTS_A_REQUEST[name]
    batches = [texts[at : at + size] for at in range(0, len(texts), size)]
    sample = batches[:LOOP_REQUESTS]
    PLAIN_CALLS[name](client, sample[0])
    began = time.monotonic()
    for batch in sample:
        PLAIN_CALLS[name](client, batch)
    return (time.monotonic() - began) / len(sample) * len(batches)


def main():
    parser = rig.parser(__doc__)
    parser.add_argument(
        "--google", type=int, default=6000, help="requests a minute; the other limits are real"
    )
    parser.add_argument("--labels", type=Path, help="keep the labels here, for cloud_faults")
    arguments = parser.parse_args()
    limits = rig.REAL_LIMITS | {"google": (arguments.google, "min")}
    flags = rig.panel(limits)
    with (
        rig.work_folder(arguments) as (folder, texts),
        rig.emulator(limits, latency=LATENCY) as server,
    ):
        quote = rig.Command(folder, server, "quote", "reviews.csv", *flags).finish().summary
        run = rig.label(
            folder, server, flags, (arguments.labels or folder / "labels.csv").absolute()
        ).finish()
        counts, bill, over_limit = server.counts(), rig.total(server, "usd"), rig.total(server, "over_limit")
        with rig.emulator(limits, latency=LATENCY) as fresh:
            os.environ.update(fresh.environment())
            loops = {name: plain_loop_seconds(name, texts) for name in rig.SERVICES}

    print(f"{arguments.rows:,} reviews, {len(texts):,} distinct; the command took {run.seconds:.1f} s")
    allowed = {name: seconds_allowed(counts[name].requests, *limits[name]) for name in loops}
    quoted = {name: one["cost_usd"] for name, one in zip(rig.SERVICES, quote["labelers"], strict=True)}
    for name, loop in loops.items():
        print(
            f"{name:7}{counts[name].requests:7,} requests, {counts[name].over_limit} over the limit; "
            f"allowed {allowed[name][0]:.1f} s; plain loop {loop:.0f} s; "
            f"quoted ${quoted[name]:.4f}, billed ${counts[name].usd:.4f}"
        )
    in_turn = sum(loops.values())
    print(f"The plain loops in turn: {in_turn:.0f} s, {in_turn / run.seconds:.1f} times as long")
    steady, in_bursts = (run.seconds / max(times) for times in zip(*allowed.values(), strict=True))
    results = [
        rig.check("the run ended with status 0", run.status == 0),
        rig.check(f"{steady:.3f} times the tightest limit ({in_bursts:.3f} in bursts)", steady <= 1.15),
        rig.check(f"{over_limit} requests over a limit", over_limit == 0),
        rig.check(
            f"quote ${quote['cost_usd']:.4f}, ledger ${run.summary['cost_usd']:.4f}, bill ${bill:.4f}",
            math.isclose(quote["cost_usd"], bill) and math.isclose(run.summary["cost_usd"], bill),
        ),
    ]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
