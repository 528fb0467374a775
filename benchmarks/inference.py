"""Our offline labelers beside their libraries as a careful user would call them.

python -m benchmarks.inference DATA_FOLDER lexicons flipkart --rows 30000
python -m benchmarks.inference DATA_FOLDER transformers flipkart --rows 1000
python -m benchmarks.inference DATA_FOLDER accuracy waimai --rows 300 --labelers hf:MODEL
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.datasets import FILES, load
from sentivote.labelers import make_labeler
from sentivote.labelers.afinn import squashed
from sentivote.sentiment import ALL_CLASSES, NEUTRAL, NO_LABEL, TWO_CLASSES, label_codes
from sentivote.text import clean
from sentivote.votes import Vote

LEXICONS = ["vader", "textblob", "afinn"]
TRANSFORMERS = [
    "hf:nlptown/bert-base-multilingual-uncased-sentiment",
    "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "nli:MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "nli:MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
]
ZERO_SHOT_SHARE = 8  # its pipeline is so slow that it gets one row in this many
WARM_UP = ["A short text that loads what is still to load."]


def votes_of(labeler, texts: list[str]) -> np.ndarray:
    answers = labeler.ask(texts, ["en"] * len(texts))
    return np.array([answer.label if isinstance(answer, Vote) else NO_LABEL for answer in answers])


def plain_loop(labeler) -> Callable:
    from afinn import Afinn
    from textblob import TextBlob
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader, afinn = SentimentIntensityAnalyzer(), Afinn()
    polarity = {
        "vader": lambda text: vader.polarity_scores(text)["compound"],
        "textblob": lambda text: TextBlob(text).polarity,
        "afinn": lambda text: squashed(afinn.score(text)),
    }[labeler.name]
    return lambda texts: labeler.relabel(np.zeros(len(texts)), np.array([[polarity(text)] for text in texts]))


def sorted_pipeline(labeler) -> Callable:
    import torch
    from transformers import pipeline

    asked = labeler.model.task
    hypotheses, zero_shot = list(asked.hypotheses), len(asked.hypotheses) > 1
    task, names = "text-classification", labeler.voter.score_names
    settings = {"top_k": None, "truncation": True, "max_length": 512}
    if zero_shot:
        task, names = "zero-shot-classification", hypotheses
        settings = {"candidate_labels": hypotheses, "hypothesis_template": "{}"}
    elif asked.embedding:
        task, settings = "feature-extraction", {"truncation": True, "return_tensors": True}
    classify = pipeline(task, labeler.model.checkpoint.name, dtype=torch.float32)
    label_of = dict(zip(names, labeler.voter.score_classes, strict=True))

    def label(result) -> int:
        if zero_shot:
            return label_of[result["labels"][0]]
        if asked.embedding:
            return labeler.voter.score_classes[labeler.head.logits(result.mean(dim=1).numpy(), []).argmax()]
        totals = [sum(r["score"] for r in result if label_of[r["label"]] == code) for code in ALL_CLASSES]
        return int(np.argmax(totals))

    def run(texts: list[str]) -> np.ndarray:
        texts = [clean(text) for text in texts]
        # Sorted by characters, up to a third of the pipeline's work would be padding.
        order = np.argsort([len(ids) for ids in classify.tokenizer(texts, verbose=False)["input_ids"]])
        if len(hypotheses) == 1:
            texts = [{"text": text, "text_pair": hypotheses[0]} for text in texts]
        results = classify([texts[row] for row in order], batch_size=32, **settings)
        return np.array([label(result) for result in results])[np.argsort(order)]

    return run


def timed(label: Callable, texts: list[str]) -> tuple[np.ndarray, float]:
    label(WARM_UP)
    start = time.perf_counter()
    labels = label(texts)
    return labels, len(texts) / (time.perf_counter() - start)


def race(spec: str, texts: list[str]) -> dict:
    labeler = make_labeler(spec)
    if spec.startswith("nli:"):
        texts = texts[::ZERO_SHOT_SHARE]
    theirs, their_rate = timed((plain_loop if spec in LEXICONS else sorted_pipeline)(labeler), texts)
    ours, our_rate = timed(lambda texts: votes_of(labeler, texts), texts)
    # A library scores a text in which it knows no word as zero.
    changed = np.where(ours == NO_LABEL, NEUTRAL, ours) != theirs
    return {
        "rows": len(texts),
        "library/s": their_rate,
        "ours/s": our_rate,
        "times": our_rate / their_rate,
        "changed %": 100 * changed.mean(),
    }


def accuracy(spec: str, reviews: pd.DataFrame) -> dict:
    reviews = reviews.dropna(subset="gold")
    votes, gold = votes_of(make_labeler(spec), reviews["text"].tolist()), label_codes(reviews["gold"])
    sided = ~np.isin(votes, [NO_LABEL, NEUTRAL])
    recalls = [(votes[sided & (gold == code)] == code).mean() for code in TWO_CLASSES]
    return {
        "rows": len(reviews),
        "abstained %": 100 * (votes == NO_LABEL).mean(),
        "neutral %": 100 * (votes == NEUTRAL).mean(),
        "right %": 100 * (votes == gold).mean(),
        "right where it took a side, mean of the classes %": 100 * np.mean(recalls),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("what", choices=["lexicons", "transformers", "accuracy"])
    parser.add_argument("dataset", choices=FILES)
    parser.add_argument("--rows", type=int, default=1000, help="a random sample of the distinct texts")
    parser.add_argument("--labelers", nargs="+")
    arguments = parser.parse_args()

    reviews = load(arguments.folder, arguments.dataset).drop_duplicates("text").query("text != ''")
    reviews = reviews.sample(min(arguments.rows, len(reviews)), random_state=0)
    for spec in arguments.labelers or (TRANSFORMERS if arguments.what == "transformers" else LEXICONS):
        row = (
            accuracy(spec, reviews) if arguments.what == "accuracy" else race(spec, reviews["text"].tolist())
        )
        print(spec, *(f"{name} {round(value, 1):g}" for name, value in row.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
