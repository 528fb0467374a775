"""Where the encoders of the BERT family keep the parts that they all have."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple


class Layer(NamedTuple):
    """The PyTorch modules of one layer."""

    query: Any
    key: Any
    value: Any
    attention_out: Any
    attention_norm: Any
    expand: Any
    contract: Any
    output_norm: Any


_AFTER_ATTENTION = (
    "attention.output.dense", "attention.output.LayerNorm", "intermediate.dense", "output.dense",
    "output.LayerNorm",
)  # fmt: skip
_BERT_LAYER = ("attention.self.query", "attention.self.key", "attention.self.value", *_AFTER_ATTENTION)
_DEBERTA_LAYER = (*(f"{name}_proj" for name in _BERT_LAYER[:3]), *_AFTER_ATTENTION)
_DISTILBERT_LAYER = (
    "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm",
    "ffn.lin1", "ffn.lin2", "output_layer_norm",
)  # fmt: skip


@dataclass(frozen=True)
class Architecture:
    """Attribute paths: of the layers in the base model, of a layer's parts, and of the classifier's."""

    stack: str
    parts: tuple[str, ...]
    pooler: str
    pooler_activation: str
    classifier: str

    def layers(self, model: Any) -> list[Layer]:
        return [Layer(*attrgetter(*self.parts)(layer)) for layer in attrgetter(self.stack)(model.base_model)]


_ROBERTA = Architecture("encoder.layer", _BERT_LAYER, "classifier.dense", "Tanh", "classifier.out_proj")
_ARCHITECTURES = {
    "bert": Architecture("encoder.layer", _BERT_LAYER, "bert.pooler.dense", "Tanh", "classifier"),
    "distilbert": Architecture(
        "transformer.layer", _DISTILBERT_LAYER, "pre_classifier", "Relu", "classifier"
    ),
    "deberta-v2": Architecture("encoder.layer", _DEBERTA_LAYER, "pooler.dense", "Gelu", "classifier"),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "camembert": _ROBERTA,
}
FAMILIES = tuple(_ARCHITECTURES)


def architecture_of(config: Any) -> Architecture | None:
    """None for a model that has parts which our graphs lack."""
    usual = (
        getattr(config, "hidden_act", None) == "gelu" or getattr(config, "activation", None) == "gelu"
    ) and not getattr(config, "is_decoder", False)
    if config.model_type == "deberta-v2":  # as DeBERTa-v3 uses it
        usual = (
            usual
            and config.relative_attention
            and getattr(config, "share_att_key", False)
            and set(config.pos_att_type or ()) == {"c2p", "p2c"}
            and not getattr(config, "conv_kernel_size", 0)
            and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
            and config.pooler_hidden_act == "gelu"
        )
    return _ARCHITECTURES.get(config.model_type) if usual else None
