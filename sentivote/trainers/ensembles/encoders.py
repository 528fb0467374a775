"""A model's folder holds its encoders, so that it scores with no hub."""

from pathlib import Path
from typing import Any

from sentivote.inference import Checkpoint
from sentivote.inference.checkpoint import quiet_transformers


def save_encoder(encoder: Any, source: Checkpoint, folder: Path) -> None:
    """Write `encoder` as safetensors, with the tokenizer of the checkpoint that it came from."""
    with quiet_transformers():
        encoder.save_pretrained(folder)
        source.load("AutoTokenizer").save_pretrained(folder)
