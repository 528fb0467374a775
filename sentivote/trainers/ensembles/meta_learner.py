"""The network that fuses the features of frozen views."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_PROJECTED, _HIDDEN = 512, 256


class MetaLearner(nn.Module):
    """Projections to one scale, attention with a residual, and a feed-forward layer with attention."""

    def __init__(self, widths: Sequence[int], classes: int) -> None:
        super().__init__()
        joined = _PROJECTED * len(widths)
        self.projections = nn.ModuleList(
            nn.Sequential(nn.Dropout(0.3), nn.Linear(width, _PROJECTED), nn.LayerNorm(_PROJECTED))
            for width in widths
        )
        self.attention = nn.Sequential(
            nn.Linear(joined, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, joined), nn.Sigmoid()
        )
        self.hidden = nn.Linear(joined, _HIDDEN)
        self.hidden_attention = nn.Linear(_HIDDEN, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, classes)

    def forward(self, *features: Tensor) -> Tensor:
        joined = torch.cat([project(x) for project, x in zip(self.projections, features, strict=True)], dim=1)
        hidden = self.hidden(joined + self.attention(joined) * joined).relu()
        # Shares that sum to one would shrink the signal 256 times; these average one.
        shares = self.hidden_attention(hidden).softmax(dim=1) * _HIDDEN
        logits: Tensor = self.output(shares * hidden)
        return logits
