"""Texts to token ids. A text that is too long keeps its start and its end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import tokenizers

from sentivote.errors import InputError
from sentivote.inference.checkpoint import Checkpoint
from sentivote.text import start_and_end

MAX_TOKENS = 512
_CHARACTERS_PER_TOKEN = 40  # more than any text has, so that the cut by characters only saves time


class Tokens(NamedTuple):
    """One input of a model."""

    ids: list[int]
    types: list[int]  # which sentence of a pair each token belongs to
    cut: bool


@dataclass(frozen=True)
class Tokenizer:
    """A model's own tokenizer, free of transformers once it is made."""

    backend: tokenizers.Tokenizer
    limit: int
    uses_types: bool

    @classmethod
    def of(cls, checkpoint: Checkpoint, limit: int = MAX_TOKENS) -> Self:
        loaded, config = checkpoint.load("AutoTokenizer"), checkpoint.load("AutoConfig")
        backend = getattr(loaded, "backend_tokenizer", None)
        # Given no files, transformers makes a tokenizer that knows no word.
        if backend is None or len(loaded) <= len(loaded.all_special_ids):
            raise InputError(f"The model {checkpoint.name} has no usable tokenizer. Add its tokenizer.json.")
        backend.no_truncation()
        backend.no_padding()
        positions = getattr(config, "max_position_embeddings", limit)
        if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet"):
            positions -= config.pad_token_id + 1  # these count positions from after the padding token
        uses_types = "token_type_ids" in loaded.model_input_names
        return cls(backend, min(limit, loaded.model_max_length, positions), uses_types)

    @classmethod
    def read(cls, file: Path, limit: int, uses_types: bool) -> Self:
        return cls(tokenizers.Tokenizer.from_file(str(file)), limit, uses_types)

    def encode(self, texts: Sequence[str], second_sentences: Sequence[str] = ()) -> list[Tokens]:
        """One input for each text or, given `second_sentences`, for each text with each of them in turn."""
        frames = [self._frame(sentence) for sentence in second_sentences] or [self._frame(None)]
        most_characters = self.limit * _CHARACTERS_PER_TOKEN
        capped = [start_and_end(text, most_characters) for text in texts]
        encodings = self.backend.encode_batch_fast(capped, add_special_tokens=False)
        inputs = []
        for text, encoding in zip(texts, encodings, strict=True):
            whole = encoding.ids
            for before, after in frames:
                room = self.limit - len(before.ids) - len(after.ids)
                kept = whole if len(whole) <= room else whole[: room // 4] + whole[room // 4 - room :]
                cut = len(whole) > room or len(text) > most_characters
                types = before.types + [0] * len(kept) + after.types
                inputs.append(Tokens(before.ids + kept + after.ids, types, cut))
        return inputs

    def _frame(self, second_sentence: str | None) -> tuple[Tokens, Tokens]:
        """The tokens that stand before and after every text, found by encoding one."""
        probe = self.backend.encode("a", second_sentence)
        start = probe.sequence_ids.index(0)
        end = start + probe.sequence_ids.count(0)
        if len(probe) > self.limit // 2:
            raise InputError(f"'{second_sentence}' takes over half of the model's tokens. Shorten it.")
        types = probe.type_ids if self.uses_types else [0] * len(probe)
        return Tokens(probe.ids[:start], types[:start], False), Tokens(probe.ids[end:], types[end:], False)
