"""Record google/flan-t5-base's answers on the first 150 rows of each set, as a middling LLM to replay.

python -m benchmarks.middling_llm DATA_FOLDER --cache FOLDER
"""

import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.datasets import HUMAN_SETS
from benchmarks.voted_sets import labelled, parser
from sentivote.inference import padded, token_batches
from sentivote.sentiment import LABELS, PROBABILITY_COLUMNS
from sentivote.text import start_and_end

MODEL, ROWS = "google/flan-t5-base", 150
QUESTION = "{}\nIs this review negative, neutral or positive?"


def main() -> None:
    arguments = parser(__doc__).parse_args()
    table = pd.concat(labelled(arguments.data, name).head(ROWS).assign(set=name) for name in HUMAN_SETS)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval(),
    )
    words = [tokenizer(label).input_ids[0] for label in LABELS]
    inputs = tokenizer([QUESTION.format(start_and_end(text, 400)) for text in table["text"]]).input_ids
    chances = torch.empty(len(inputs), len(LABELS))
    for rows in token_batches(list(map(len, inputs)), 1024):
        ids, mask = map(torch.from_numpy, padded([inputs[row] for row in rows]))
        with torch.no_grad():
            logits = model(ids, mask, decoder_input_ids=torch.zeros_like(ids[:, :1])).logits
        chances[rows] = logits[:, 0, words].softmax(dim=1)
    table = table[["set", "id"]].assign(label=[LABELS[code] for code in chances.argmax(dim=1)])
    table[PROBABILITY_COLUMNS] = chances.numpy()
    table.to_csv(arguments.cache / "middling_votes.csv", index=False)


if __name__ == "__main__":
    main()
