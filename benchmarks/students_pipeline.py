"""A `bert` student's scoring speed beside a sorted, batched `transformers.pipeline` with the same weights.

python -m benchmarks.students_pipeline SNAPSHOT MODEL
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import transformers

from benchmarks.students import split
from sentivote.sentiment import label_codes
from sentivote.trainers import load_model


def timed(score, texts):
    score(texts[:32])
    started = time.perf_counter()
    return score(texts), len(texts) / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--rows", type=int, default=3000)
    arguments = parser.parse_args()
    rows = split(arguments.snapshot, 0)[1]["text"].head(arguments.rows)
    model = load_model(arguments.model)
    pipeline = transformers.pipeline(
        "text-classification", str(arguments.model / "classifier"), dtype="float32"
    )
    for name, texts in (("rows as they come", rows), ("distinct texts", rows.drop_duplicates())):
        texts = sorted(texts, key=len)
        theirs, their_rate = timed(lambda part: pipeline(part, batch_size=32, truncation=True), texts)
        _, our_rate = timed(model.predict_proba, texts)
        uncalibrated = np.array(model.classes)[model.student.logits(texts).argmax(axis=1)]
        same = (uncalibrated == label_codes([answer["label"] for answer in theirs])).mean()
        print(json.dumps({"on": name, "pipeline": their_rate, "sentivote": our_rate, "same_label": same}))


if __name__ == "__main__":
    main()
