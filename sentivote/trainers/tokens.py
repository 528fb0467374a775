"""Students' text preparation. All of it lives in the tokenizer, so that it travels with an export."""

from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

TOKENIZER_FILE = "tokenizer.json"
UNKNOWN = "[UNK]"

_MARKUP = (
    (r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]{0,300})?/?>|&nbsp;", " "),
    (r"[‘’`´]|&(?:apos|[lr]squo|#0?39|#x27|#821[67]);", "'"),
    (r"[“”]|&(?:quot|[lr]dquo|#0?34|#822[01]);", '"'),
    (r"&amp;", "&"),
)


def clean_first(tokenizer: Tokenizer) -> Tokenizer:
    """Make `tokenizer` drop markup and straighten quotes before it does anything else."""
    steps = [normalizers.Replace(Regex(pattern), replacement) for pattern, replacement in _MARKUP]
    tokenizer.normalizer = normalizers.Sequence([*steps, *filter(None, [tokenizer.normalizer])])
    return tokenizer


def learn_tokenizer(texts: Sequence[str]) -> Tokenizer:
    """Word pieces of these texts, in any script: a word that recurs is one piece, a rare one several."""
    tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN, fuse_unk=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(r"\p{Han}|[\w&&\P{Han}]{1,40}|\S"), "removed", invert=True),
            pre_tokenizers.Metaspace(),
        ]
    )
    trainer = trainers.BpeTrainer(
        vocab_size=40_000, min_frequency=2, max_token_length=16, special_tokens=[UNKNOWN], show_progress=False
    )
    clean_first(tokenizer).train_from_iterator(texts, trainer)
    return tokenizer


def token_ids(tokenizer: Tokenizer, texts: Sequence[str]) -> list[list[int]]:
    """Each text's ids, uncut. Encodings are far larger than their ids, so few are held at a time."""
    parts = (list(texts[start : start + 4096]) for start in range(0, len(texts), 4096))
    return [encoding.ids for part in parts for encoding in tokenizer.encode_batch_fast(part)]
