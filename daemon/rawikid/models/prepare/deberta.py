"""DeBERTa, rearranged for one text at a time. It computes the same, with far less work."""

import math
from typing import Any

import torch


class _RelativeAttention(torch.nn.Module):  # type: ignore[misc]
    """The original projects all 512 relative positions at each call, and scores each token against
    all of them. Here they are projected once, and only those that a text can reach are scored.
    """

    def __init__(self, original: Any, positions: torch.Tensor) -> None:
        super().__init__()
        self.query, self.key = original.query_proj, original.key_proj
        self.value = original.value_proj
        self.heads, self.span = original.num_attention_heads, original.pos_ebd_size
        self.scale = 1 / math.sqrt(3 * original.attention_head_size)
        for name, projection in (("position_keys", self.key), ("position_queries", self.query)):
            projected = self._by_head(projection(positions)[None]) * self.scale
            self.register_buffer(name, projected.transpose(1, 2).contiguous())

    def forward(
        self, x: torch.Tensor, *unused: Any, relative_pos: torch.Tensor, **unnamed: Any
    ) -> tuple[torch.Tensor, None]:
        query, key, value = (self._by_head(part(x)) for part in (self.query, self.key, self.value))
        reach = torch.sym_min(x.shape[1], self.span)

        def by_distance(tokens: torch.Tensor, table: torch.Tensor, sign: int) -> torch.Tensor:
            places = (sign * relative_pos + reach).clamp(0, 2 * reach - 1)
            scores = tokens @ table[:, :, self.span - reach : self.span + reach]
            return scores.gather(2, places.expand(self.heads, -1, -1))

        scores = (
            query @ key.transpose(1, 2) * self.scale
            + by_distance(query, self.position_keys, 1)
            + by_distance(key, self.position_queries, -1).transpose(1, 2)
        )
        return (scores.softmax(2) @ value).transpose(0, 1).flatten(1)[None], None

    def _by_head(self, x: torch.Tensor) -> torch.Tensor:
        return x[0].unflatten(1, (self.heads, -1)).transpose(0, 1)


def rearrange(classifier: Any) -> None:
    """In place. Any other architecture is left as it is."""
    config = classifier.config
    if not (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and config.relative_attention
        and sorted(config.pos_att_type) == ["c2p", "p2c"]
    ):
        return
    encoder = classifier.deberta.encoder
    with torch.no_grad():
        for layer in encoder.layer:
            attention = layer.attention
            attention.self = _RelativeAttention(attention.self, encoder.get_rel_embedding())
    # The classifier reads only the first token of the last layer.
    encoder.layer[-1].attention.output.register_forward_pre_hook(
        lambda layer, inputs: tuple(each[:, :1] for each in inputs)
    )
