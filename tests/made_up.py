"""Made-up reviews in which one phrase gives the label, and settings that make every student tiny."""

import numpy as np
import pandas as pd

from sentivote.sentiment import LABELS, label_codes
from sentivote.trainers.examples import Examples

PHRASES = {
    "en": (("awful", "bad", "not good"), ("average", "okay"), ("good", "great", "love")),
    "zh": (("难吃", "太差"), ("一般",), ("美味", "很棒")),
    "ar": (("سيء", "رديء"), ("عادي",), ("ممتاز", "رائع")),
}
_FILLERS = ("the", "this", "it", "is", "was", "product", "quality", "review", "and", "very", *"abcdefghijk")


def reviews(rows, seed=0, language="en", labels=LABELS):
    chance = np.random.default_rng(seed)
    gold = [labels[row % len(labels)] for row in range(rows)]
    texts = []
    for label in gold:
        words = [*chance.choice(_FILLERS, 4), chance.choice(PHRASES[language][LABELS.index(label)])]
        texts.append(" ".join(chance.permutation(words)))
    stars = [2 * LABELS.index(label) + 1 for label in gold]
    return pd.DataFrame({"text": texts, "rating": stars, "gold": gold})


def examples(*arguments, **keywords):
    table = reviews(*arguments, **keywords)
    hints = np.where(table.index % 4, table["rating"], np.nan)[:, None]
    return Examples.of(table["text"], label_codes(table["gold"]), hints=hints)


def tiny_options(encoder):
    encoder = str(encoder)
    recurrent = {"embeddings": encoder, "units": 16, "epochs": 4, "learning_rate": 0.02, "max_tokens": 64}
    return {
        **dict.fromkeys(["rnn", "gru", "lstm"], recurrent),
        "bert": {"encoder": encoder, "learning_rate": 0.005, "epochs": 10},
        "lasso-vote": {"trees": 10},
        "sbert-wgan": {"encoder": encoder, "epochs": 1},
        "multi-view": {"global_encoder": encoder, "sequence_encoder": encoder, "learning_rate": 0.005},
    }
