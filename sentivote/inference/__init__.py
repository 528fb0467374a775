"""Transformers at speed: the one code path of `hf:` and `nli:` labelers, students and sentence embeddings."""

import os

# Both libraries report usage unless told otherwise before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from sentivote.inference.batches import padded, token_batches
from sentivote.inference.checkpoint import Checkpoint
from sentivote.inference.models import Classifier, Model, embed
from sentivote.inference.task import VERSION, Task, softmax
from sentivote.inference.tokens import Tokenizer
