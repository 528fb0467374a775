"""Votes on reviews whose true labels are known."""

from dataclasses import replace

import numpy as np

from sentivote.sentiment import ALL_CLASSES, TWO_CLASSES
from sentivote.votes import ABSTAINED, FAILED, NOT_ASKED, Ballots, Evidence, Voter

_CODES = {"neg": 0, "neutral": 1, "pos": 2, "-": ABSTAINED, "!": FAILED, "?": NOT_ASKED}


def plain(name, labels, classes=ALL_CLASSES):
    return Ballots(
        Voter(name, name, classes=classes), np.asarray(labels, np.int8), np.empty((len(labels), 0))
    )


def written(*rows, stars=None):
    """Evidence from rows such as "pos neg -", where - abstains, ! failed and ? was not asked."""
    columns = np.array([[_CODES[word] for word in row.split()] for row in rows]).T
    ballots = [plain(f"v{place}", labels) for place, labels in enumerate(columns)]
    return Evidence.of(ballots, None if stars is None else np.array(stars, float))


class World:
    """Reviews with a hidden polarity, and voters of each kind to judge them."""

    def __init__(self, rows=3000, shares=(0.35, 0.2, 0.45), seed=0):
        self.random = np.random.default_rng(seed)
        self.classes = ALL_CLASSES if shares[1] else TWO_CLASSES
        self.truth = self.random.choice(3, rows, p=shares).astype(np.int8)
        self.polarity = 0.75 * (self.truth - 1) + self.noise(0.12)

    def noise(self, size):
        return self.random.normal(0, size, len(self.truth))

    def garbled(self, labels, accuracy):
        classes, rows = np.array(self.classes), len(labels)
        other = classes[
            (np.searchsorted(classes, labels) + self.random.integers(1, len(classes), rows)) % len(classes)
        ]
        return np.where(self.random.random(rows) < accuracy, labels, other).astype(np.int8)

    def labeler(self, name, accuracy):
        return plain(name, self.garbled(self.truth, accuracy), self.classes)

    def two_class_labeler(self, name, accuracy):
        labels = self.garbled(self.truth, accuracy)
        return plain(
            name, np.where(labels == 1, self.random.choice(TWO_CLASSES, len(labels)), labels), TWO_CLASSES
        )

    def confident(self, name, accuracy):
        labels = self.garbled(self.truth, accuracy)
        voter = Voter(name, name, "confidence", ("confidence",), classes=self.classes)
        return Ballots(voter, labels, (self.noise(1) + 1.5 * (labels == self.truth))[:, None])

    def scorer(self, name, noise):
        scores = np.clip(self.polarity + self.noise(noise), -1, 1)
        labels = np.digitize(scores, (-0.25, 0.25)).astype(np.int8)
        return Ballots(Voter(name, name, "polarity", ("polarity",)), labels, scores[:, None])

    def classifier(self, name, noise):
        seen = self.polarity + self.noise(noise)
        odds = np.exp(np.column_stack([-4 * seen, np.full(len(seen), 1.4), 4 * seen]))
        voter = Voter(name, name, "probability", ("negative", "neutral", "positive"), ALL_CLASSES)
        return Ballots(voter, odds.argmax(axis=1).astype(np.int8), odds / odds.sum(axis=1, keepdims=True))

    def stars(self, noise=0.3):
        return np.clip(np.round(3 + 2.2 * (self.polarity + self.noise(noise))), 1, 5)

    def evidence(self, *ballots, stars=None):
        return Evidence.of(ballots, stars, classes=self.classes)

    def gold(self, evidence, rows):
        return replace(evidence, gold=self.truth).take(rows)

    def error(self, labels, rows=slice(None)):
        return (labels != self.truth)[rows].mean()
