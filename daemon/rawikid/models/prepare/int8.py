"""Stand-ins for PyTorch layers, which export as onnxruntime's fused int8 operators."""

from collections.abc import Callable
from typing import Any

import torch
from transformers import AttentionInterface

_TABLE_PEAK = 127
# Products with weights of seven bits cannot overflow, so x86 without VNNI runs them half as fast
# again. The default embedder's cosine to its original falls from 0.9985 to 0.9978.
_WEIGHT_PEAK = 63
_MOST_LABELS = 3
# Smaller tables (positions, token types) are not worth the rounding.
LARGE_TABLE_ROWS = 5000
_CHANNELS_FOR_A_LARGE_ONE = 64
# Architectures in which each token attends to all others, with no bias by position.
PLAIN_ATTENTION = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}


def _round_rows(weights: torch.Tensor, peak: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Each row as int8, and the scale that restores it."""
    peaks = torch.maximum(weights.amax(1, keepdim=True), -weights.amin(1, keepdim=True))
    scales = peaks.clamp(min=1e-12) / peak
    return (weights / scales).round_().to(torch.int8), scales


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    """A few channels of a transformer's activations are far larger than the rest, and would use
    up the int8 range. So each channel is divided by `smoothing`, and its weights are multiplied
    by it (SmoothQuant).
    """

    def __init__(self, layer: torch.nn.Linear, peaks: torch.Tensor) -> None:
        super().__init__()
        weights = layer.weight.detach()
        smoothing = None
        # A layer that narrows takes in the widest tensor, where a pass more costs the most.
        if layer.in_features <= layer.out_features:
            smoothing = (peaks.clamp(min=1e-3) / weights.abs().amax(0).clamp(min=1e-5)).sqrt()
            weights = weights * smoothing
        rounded, scales = _round_rows(weights, _WEIGHT_PEAK)
        self.register_buffer("damping", None if smoothing is None else 1 / smoothing)
        self.register_buffer("weights", rounded.T.contiguous())
        self.register_buffer("scales", scales.flatten())
        self.register_buffer("bias", None if layer.bias is None else layer.bias.detach())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.damping is not None:
            x = x * self.damping
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.weights, self.scales, None, self.bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], self.weights.shape[1]),
            version=1,
        )


class MixedLinear(torch.nn.Module):  # type: ignore[misc]
    """For a model whose few large channels are beyond smoothing. They stay in float (LLM.int8)."""

    def __init__(self, layer: torch.nn.Linear, peaks: torch.Tensor) -> None:
        super().__init__()
        large = peaks.topk(max(1, len(peaks) // _CHANNELS_FOR_A_LARGE_ONE)).indices.sort().values
        self.register_buffer("large", large)
        self.register_buffer("weights", layer.weight.detach()[:, large].T.contiguous())
        layer.weight.data[:, large] = 0
        self.rest = Int8Linear(layer, peaks)
        kept = torch.ones_like(peaks) if self.rest.damping is None else self.rest.damping
        self.rest.damping = kept.index_fill(0, large, 0)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.rest(x) + x.index_select(-1, self.large) @ self.weights


class Int8Table(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, table: torch.nn.Embedding) -> None:
        super().__init__()
        rounded, scales = _round_rows(table.weight.detach(), _TABLE_PEAK)
        self.register_buffer("rows", rounded)
        self.register_buffer("scales", scales)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        look_up = torch.nn.functional.embedding
        return look_up(ids, self.rows).float() * look_up(ids, self.scales)


def _fused_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    scaling: float,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """No mask is needed, since the graph takes one text at a time and so has no padding."""
    batch, heads, length, width = query.shape
    shape = (batch, length, heads * width)
    attended = torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        [part.transpose(1, 2).reshape(shape) for part in (query, key, value)],
        {"num_heads": heads, "scale": float(scaling)},
        dtype=query.dtype,
        shape=shape,
        version=1,
    )
    return attended, None


def _input_peaks(model: torch.nn.Module, run: Callable[[], object]) -> dict[Any, torch.Tensor]:
    """For each linear layer that `run` uses, the largest value seen in each input channel."""
    peaks: dict[Any, torch.Tensor] = {}

    def note(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        seen = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[layer] = torch.maximum(peaks.get(layer, seen), seen)

    layers = [layer for layer in model.modules() if type(layer) is torch.nn.Linear]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    run()
    for hook in hooks:
        hook.remove()
    return {layer: seen.clone() for layer, seen in peaks.items()}


def quantize(model: torch.nn.Module, run: Callable[[], object], mixed: bool) -> None:
    """Change the model in place, so that it can be exported but no longer run."""
    peaks = _input_peaks(model, run)
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            # A classifier's last layer costs nothing, and its rounding would go straight out.
            if layer in peaks and layer.out_features > _MOST_LABELS:
                setattr(parent, name, (MixedLinear if mixed else Int8Linear)(layer, peaks[layer]))
            elif type(layer) is torch.nn.Embedding and layer.num_embeddings > LARGE_TABLE_ROWS:
                setattr(parent, name, Int8Table(layer))
    config = model.transformers_model.config
    if config.model_type in PLAIN_ATTENTION:
        AttentionInterface.register("fused", _fused_attention)
        config._attn_implementation = "fused"
