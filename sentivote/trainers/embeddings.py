"""Pretrained word-piece vectors for the recurrent students, taken from an encoder's embedding table."""

from collections.abc import Sequence

import torch
from tokenizers import Regex, Tokenizer, pre_tokenizers

from sentivote import inference
from sentivote.text import clean
from sentivote.trainers.tokens import with_start_token

_IN_NO_VOCABULARY = "\U0002a6d6"


def pretrained_embeddings(encoder: str, texts: Sequence[str]) -> tuple[Tokenizer, torch.Tensor]:
    """The encoder's tokenizer, extended to the script of `texts`, and a vector for each of its pieces."""
    checkpoint = inference.Checkpoint.find(encoder)
    tokenizer = inference.Tokenizer.of(checkpoint).backend
    table = checkpoint.load("AutoModel").get_input_embeddings().weight.detach().float()
    table = table[: tokenizer.get_vocab_size()]
    table = table - table.mean(dim=0)
    table /= table.std()
    # WordPiece gives up on a whole word for one character that it lacks, as in "good👍".
    symbols_apart = pre_tokenizers.Split(Regex(r"\p{So}"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [*filter(None, [tokenizer.pre_tokenizer]), symbols_apart]
    )
    tokenizer.add_tokens(unknown_characters(tokenizer, texts))
    with_start_token(tokenizer)
    return tokenizer, torch.nn.functional.pad(table, (0, 0, 0, tokenizer.get_vocab_size() - len(table)))


def unknown_characters(tokenizer: Tokenizer, texts: Sequence[str]) -> list[str]:
    """The characters of `texts` that the tokenizer cannot tell apart."""
    written = " ".join(set().union(*map(clean, texts)))
    characters = sorted(set(tokenizer.normalizer.normalize_str(written) if tokenizer.normalizer else written))
    unknown = tokenizer.encode(_IN_NO_VOCABULARY, add_special_tokens=False).ids[-1:]
    encodings = tokenizer.encode_batch_fast(characters, add_special_tokens=False)
    return [
        character for character, each in zip(characters, encodings, strict=True) if each.ids[-1:] == unknown
    ]
