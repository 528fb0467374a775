"""What each kind of balancing does for the rare neutral class on Flipkart, on texts unseen in training.

python -m benchmarks.ensembles_balance SNAPSHOT_FOLDER ENCODER
"""

import sys
from typing import get_args

import numpy as np

from benchmarks.students import examples_of, split, unseen
from sentivote.metrics import classification_metrics
from sentivote.sentiment import Status, label_codes
from sentivote.trainers import TrainedStudent
from sentivote.trainers.ensembles.balancing import Balance
from sentivote.trainers.ensembles.sbert_wgan import SbertWgan

VECTORS = {}


class EmbedsOnce(SbertWgan):
    def embed(self, texts):
        if new := [text for text in texts if text not in VECTORS]:
            VECTORS.update(zip(new, super().embed(new), strict=True))
        return np.stack([VECTORS[text] for text in texts])


def main(snapshot_folder, encoder):
    training, test, _ = split(snapshot_folder, 21_000)
    test = test[(test["status"] == Status.KEPT) & unseen(test, training)]
    examples, texts, gold = examples_of(training), test["text"].tolist(), label_codes(test["label"])
    print(f"training texts by class: {np.bincount(examples.labels)}; test rows by class: {np.bincount(gold)}")
    for balance in get_args(Balance):
        student = EmbedsOnce(
            "sbert-wgan", SbertWgan.Settings(encoder=encoder, balance=balance), examples.classes, seed=0
        )
        model = TrainedStudent.fit(student, examples)
        for stage, scores in (("vote", student.logits(texts)), ("calibrated", model.predict_proba(texts))):
            metrics = classification_metrics(gold, scores.argmax(axis=1))
            neutral = metrics["per_class"]["neutral"]
            figures = ", ".join(f"{name} {neutral[name]:.3f}" for name in ("precision", "recall", "f1"))
            print(f"{balance}, {stage}: accuracy {metrics['accuracy']:.4f}, neutral {figures}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
