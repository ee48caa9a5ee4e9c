"""A last layer that works out the first token alone, for a model that reads no other."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from rawikid.models.values import Floats

_ROUNDING = 1e-3


class _FirstTokenLayer(torch.nn.Module):  # type: ignore[misc]
    """The other tokens give only their keys and values, which is a sixth of the layer's work."""

    def __init__(self, layer: Any, heads: int) -> None:
        super().__init__()
        self.layer, self.heads = layer, heads

    def forward(self, hidden: torch.Tensor, mask: Any = None, *_: Any, **__: Any) -> torch.Tensor:
        layer, first = self.layer, hidden[:, :1]
        own = layer.attention.self
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (own.query(first), own.key(hidden), own.value(hidden))
        )
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        mixed = layer.attention.output(attended, first)
        return layer.output(layer.intermediate(mixed), mixed).expand_as(hidden)


def shorten_last_layer(model: Any, run: Callable[[], Floats]) -> None:
    """Change a transformer in place, if `run`, on one text at a time, gives the same after it."""
    layers = getattr(getattr(model.base_model, "encoder", None), "layer", None)
    if not layers or not hasattr(getattr(layers[-1].attention, "self", None), "query"):
        return
    expected, last = run(), layers[-1]
    layers[-1] = _FirstTokenLayer(last, model.config.num_attention_heads)
    if not np.allclose(run(), expected, atol=_ROUNDING):
        layers[-1] = last
