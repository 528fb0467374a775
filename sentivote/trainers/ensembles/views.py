"""Three networks that read a text in different ways."""

from typing import Any

import torch
from torch import Tensor, nn

_GRU_UNITS = 256
_EMBEDDING_WIDTH, _CHANNELS, _KERNEL_SIZES = 256, 128, (3, 4, 5)


class View(nn.Module):
    """Maps padded ids and their mask to `width` features."""

    width: int
    dropout: float  # before its classifier
    pad_id = 0


class ViewClassifier(nn.Module):
    def __init__(self, view: View, classes: int) -> None:
        super().__init__()
        self.view = view
        self.head = nn.Sequential(nn.Dropout(view.dropout), nn.Linear(view.width, classes))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.head(self.view(ids, mask))


class EncoderView(View):
    dropout = 0.3

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder, self.pad_id = encoder, encoder.config.pad_token_id or 0
        # A multilingual table of words can be most of the weights, and a review touches few of its rows.
        encoder.get_input_embeddings().requires_grad_(False)

    def layers(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        return self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states


class GlobalView(EncoderView):
    """The first token's vectors in an encoder's last three layers."""

    def __init__(self, encoder: Any) -> None:
        super().__init__(encoder)
        self.width = min(3, encoder.config.num_hidden_layers + 1) * encoder.config.hidden_size

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return torch.cat([layer[:, 0] for layer in self.layers(ids, mask)[-3:]], dim=1)


class SequenceView(EncoderView):
    """The first and last states of a bidirectional GRU over an encoder's output."""

    width = 4 * _GRU_UNITS

    def __init__(self, encoder: Any) -> None:
        super().__init__(encoder)
        # Two GRUs over padded rows, because one over packed rows trains several times slower on a CPU.
        self.forwards, self.backwards = (
            nn.GRU(encoder.config.hidden_size, _GRU_UNITS, batch_first=True) for _ in range(2)
        )

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        tokens = self.layers(ids, mask)[-1].float()
        rows, places = (torch.arange(size, device=ids.device) for size in ids.shape)
        last = mask.sum(dim=1) - 1
        mirrored = tokens[rows[:, None], (last[:, None] - places).clamp(min=0)]
        with torch.autocast(ids.device.type, enabled=False):
            ahead, back = self.forwards(tokens)[0], self.backwards(mirrored)[0]
        return torch.cat([ahead[:, 0], back[rows, last], ahead[rows, last], back[:, 0]], dim=1)


class LocalView(View):
    """Convolutions over three to five tokens, beside an attention-weighted mean of the tokens."""

    width = _CHANNELS * len(_KERNEL_SIZES) + _EMBEDDING_WIDTH
    dropout = 0.5

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, _EMBEDDING_WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)
        # As matrix products, because cuDNN plans a convolution anew for each length of batch.
        self.convolutions = nn.ModuleList(
            nn.Linear(size * _EMBEDDING_WIDTH, _CHANNELS) for size in _KERNEL_SIZES
        )
        self.attention = nn.Linear(_EMBEDDING_WIDTH, 1)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        real = mask.unsqueeze(2)
        tokens = self.embedding(ids) * real
        pooled = []
        for size, convolution in zip(_KERNEL_SIZES, self.convolutions, strict=True):
            windows = nn.functional.pad(tokens, (0, 0, 0, size - 1)).unfold(1, size, 1).flatten(2)
            pooled.append((convolution(windows).relu() * real).amax(dim=1))
        shares = self.attention(tokens).masked_fill(real == 0, -torch.inf).softmax(dim=1)
        return torch.cat([*pooled, (shares * tokens).sum(dim=1)], dim=1)
