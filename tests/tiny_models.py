"""Small transformers with random weights and a real tokenizer, saved as the hub would hold them."""

import string

import numpy as np

from sentivote.inference.checkpoint import quiet_transformers
from sentivote.labelers.encoder import Head

_WORDS = (
    "good great love excellent nice fine ok okay average bad poor awful terrible broke not very but and the "
    "this it is was review negative mixed or neutral positive product quality"
)
_CHARACTERS = string.ascii_lowercase + string.digits
_VOCABULARY = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *_WORDS.split(),
    *_CHARACTERS + string.punctuation,
    *(f"##{character}" for character in _CHARACTERS),
]
_FAMILY_SETTINGS = {
    "distilbert": {"hidden_dim": 64},
    "deberta-v2": {
        "relative_attention": True, "position_buckets": 32, "share_att_key": True, "type_vocab_size": 0,
        "pos_att_type": ["p2c", "c2p"], "position_biased_input": False, "norm_rel_ebd": "layer_norm",
        "pooler_hidden_size": 32,
    },
}  # fmt: skip


def tiny_classifier(folder, labels=("negative", "neutral", "positive"), family="bert", seed=0):
    names = {"id2label": dict(enumerate(labels)), "label2id": {name: i for i, name in enumerate(labels)}}
    return _save(folder, "AutoModelForSequenceClassification", family, seed, names)


def tiny_nli(folder, labels=("entailment", "not_entailment")):
    return tiny_classifier(folder, labels, family="deberta-v2")


def tiny_encoder(folder):
    return _save(folder, "AutoModel", "bert", 0, {})


def tiny_head(folder):
    """The path of a random head for the labeler `encoder`, over a tiny encoder."""
    weights = np.random.default_rng(0).normal(0, 5, (4, 32)).tolist()
    head = Head(encoder=str(tiny_encoder(folder)), languages=("en",), weights=weights, biases=[0] * 4)
    (folder / "head.json").write_text(head.model_dump_json())
    return str(folder / "head.json")


def _save(folder, auto_class, family, seed, settings):
    import torch
    import transformers

    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(_VOCABULARY), hidden_size=32, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=64, max_position_embeddings=128, pad_token_id=0,
        initializer_range=0.15,  # with the usual 0.02, every text gets much the same answer
        **_FAMILY_SETTINGS.get(family, {}), **settings,
    )  # fmt: skip
    with torch.random.fork_rng(devices=[]), quiet_transformers():
        torch.manual_seed(seed)
        getattr(transformers, auto_class).from_config(config).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(_VOCABULARY)}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=128).save_pretrained(folder)
    return folder
