"""Students' tokens and tokenizers, learned or pretrained."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from sentivote import inference
from sentivote.inference.checkpoint import quiet_transformers
from sentivote.masking import mask_contacts
from sentivote.text import clean

TOKENIZER_FILE = "tokenizer.json"
_UNKNOWN, _START = "[UNK]", "[START]"
_TEXTS_AT_ONCE = 4096


def learn_tokenizer(texts: Sequence[str]) -> Tokenizer:
    """Word pieces of these texts, in any script: a word that recurs is one piece, a rare one several.

    Digits and Chinese characters stand alone. No piece comes from a number or an e-mail address.
    """
    tokenizer = Tokenizer(models.BPE(unk_token=_UNKNOWN, fuse_unk=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(r"[\w&&\P{Han}&&\D]{1,40}|\S"), "removed", invert=True),
            pre_tokenizers.Metaspace(),
        ]
    )
    trainer = trainers.BpeTrainer(
        vocab_size=40_000,
        min_frequency=2,
        max_token_length=16,
        special_tokens=[_UNKNOWN],
        show_progress=False,
    )
    tokenizer.train_from_iterator((mask_contacts(clean(text)) for text in texts), trainer)
    return with_start_token(tokenizer)


def with_start_token(tokenizer: Tokenizer) -> Tokenizer:
    """Make every text begin with one token of its own, so that none is ever empty."""
    tokenizer.add_special_tokens([_START])
    start = (_START, tokenizer.token_to_id(_START))
    tokenizer.post_processor = processors.TemplateProcessing(single=f"{_START} $A", special_tokens=[start])
    return tokenizer


def cleaned_parts(texts: Sequence[str]) -> Iterator[list[str]]:
    """The texts without markup, in parts: a tokenizer's encodings are far larger than their ids."""
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        yield [clean(text) for text in texts[start : start + _TEXTS_AT_ONCE]]


def token_ids(tokenizer: inference.Tokenizer, texts: Sequence[str]) -> list[NDArray[np.int32]]:
    """Each text's ids, cut as they will be when it is scored."""
    return [
        np.array(tokens.ids, np.int32) for part in cleaned_parts(texts) for tokens in tokenizer.encode(part)
    ]


def save_encoder(encoder: Any, tokenizer: Any, folder: Path, **options: Any) -> None:
    """A model's folder holds its encoders and their tokenizers, so that it scores with no hub."""
    with quiet_transformers():
        encoder.save_pretrained(folder, **options)
        tokenizer.save_pretrained(folder)
