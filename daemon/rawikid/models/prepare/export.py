"""Exporting a model to int8 ONNX, and checking the result against the original."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rawikid.models.cache import GRAPH
from rawikid.models.prepare.deberta import rearrange
from rawikid.models.prepare.first_token import shorten_last_layer
from rawikid.models.prepare.int8 import PLAIN_ATTENTION, quantize
from rawikid.models.probes import read_probes
from rawikid.models.runtimes.onnx_runtime import OnnxRuntime
from rawikid.models.runtimes.tokenizer import save_tokenizer
from rawikid.models.runtimes.torch_runtime import TorchRuntime
from rawikid.models.values import Floats, ModelError, Role, softmax, unit

# Sound exports reach 0.99. PyTorch's own int8, at 0.91, loses too much in ranking.
LEAST_AGREEMENT = 0.97
# No single text may be far off either, as long ones are when a graph has a length built in.
LEAST_SINGLE_AGREEMENT = 0.9


class _OneText(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, output: str, takes_types: bool) -> None:
        super().__init__()
        self.model, self.output, self.takes_types = model, output, takes_types

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if self.takes_types:
            features["token_type_ids"] = types
        return self.model(features)[self.output]


def export(original: TorchRuntime, role: Role, folder: Path) -> float:
    """Write the graph and the tokenizer, and give how well they agree with the original."""
    if original.tokenizer is None:
        raise ModelError("it has no tokenizer that runs without transformers")
    queries, passages = read_probes()
    # The export sees every second probe, so that the check meets texts that it was not fitted to.
    fitted = _trial(role, queries[::2], passages[::2])
    unseen = _trial(role, queries[1::2], passages[1::2])
    original.model.float().max_seq_length = original.max_tokens
    expected = unseen(original)
    save_tokenizer(original.tokenizer, folder)
    sample = original.model.preprocess([passages[0] if role == "embedder" else (*queries[:2],)])
    original.batch, transformer = 1, original.model.transformers_model
    if role == "checker":
        rearrange(transformer)
    elif transformer.config.model_type in PLAIN_ATTENTION:
        few = passages[:2]
        pairs = list(zip(queries, few, strict=False))
        run = partial(original.embed, few) if role == "embedder" else partial(original.score, pairs)
        shorten_last_layer(transformer, run)
    quantize(original.model, lambda: fitted(original), mixed=role == "checker")
    _write_graph(original.model, role, sample, folder / GRAPH)

    agreement = _agreement(expected, unseen(OnnxRuntime(folder, original.max_tokens, threads=1)))
    if not (agreement.mean() >= LEAST_AGREEMENT and agreement.min() >= LEAST_SINGLE_AGREEMENT):
        raise ModelError(f"its export agrees with the original to only {agreement.mean():.3f}")
    return round(float(agreement.mean()), 4)


def _trial(
    role: Role, queries: list[str], passages: list[str]
) -> Callable[[TorchRuntime | OnnxRuntime], Floats]:
    longest = " ".join(passages)
    if role == "embedder":
        return lambda runtime: runtime.embed([*queries, *passages, longest])
    if role == "checker":
        # Hypotheses that follow, that may or may not, and that have nothing to do with it.
        claims = [*passages, *queries, *passages[1:], passages[0], passages[0]]
        premises = [*passages * 3, longest]
        return lambda runtime: softmax(runtime.score(list(zip(premises, claims, strict=True))))
    others = [*passages[1:], longest]
    pairs = [*zip(queries, passages, strict=True), *zip(queries, others, strict=True)]
    return lambda runtime: runtime.score(pairs)


def _write_graph(model: Any, role: Role, sample: dict[str, Any], file: Path) -> None:
    output = "sentence_embedding" if role == "embedder" else "scores"
    graph = _OneText(model, output, "token_type_ids" in sample).eval()
    ids = sample["input_ids"]
    any_length = {1: torch.export.Dim.DYNAMIC}
    # It warns of each operator of torchvision, which is not needed.
    logging.getLogger("torch.onnx._internal").setLevel(logging.ERROR)
    with torch.no_grad():
        program = torch.onnx.export(
            graph,
            (ids, torch.zeros_like(ids)),
            input_names=["ids", "types"],
            dynamic_shapes=(any_length, any_length),
            opset_version=20,
            verbose=False,
        )
    # onnxruntime maps outside weights, so only the rows of words that occur take up memory.
    program.save(file, external_data=True)


def _agreement(expected: Floats, found: Floats) -> Floats:
    """The cosine of each vector to its original, or the correlation of a reranker's scores."""
    if expected.shape[1] == 1:
        expected, found = (expected - expected.mean()).T, (found - found.mean()).T
    cosines: Floats = np.sum(unit(expected) * unit(found), axis=1)
    return cosines
