"""What runs in the model process. It is one for all models, so that they share memory.

The daemon asks for no work before the model that does it is loaded.
"""

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import psutil

from rawikid.models import cache
from rawikid.models.runtimes.embedding import Embedding
from rawikid.models.runtimes.lanes import Lanes
from rawikid.models.runtimes.runtime import Runtime
from rawikid.models.values import (
    Embedder,
    Entailment,
    Floats,
    ModelError,
    Pair,
    Role,
    Windows,
    softmax,
)
from rawikid.settings import EmbedderSettings

if TYPE_CHECKING:
    from rawikid.models.runtimes.onnx_runtime import OnnxRuntime
    from rawikid.models.runtimes.torch_runtime import TorchRuntime

# The libraries would draw progress bars and call home, and the tokenizers' own threads would run
# background work at normal priority.
ENVIRONMENT = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "PYTHONWARNINGS": "ignore",
    "TOKENIZERS_PARALLELISM": "false",
}


class Ready(msgspec.Struct, frozen=True):
    runtime: str
    embedder: Embedder | None = None


class _Loaded:
    embedding: Embedding
    scorers: dict[Role, Callable[[Sequence[Pair], bool], Floats]] = {}
    labels: dict[Role, tuple[str, ...]] = {}
    # One at a time, so that the second model finds the first one's vocabulary.
    loading = threading.Lock()


def _cores() -> int:
    """A second thread on one core adds nothing to matrix products."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, psutil.cpu_count(logical=False) or usable or 1)


def _open(
    role: Role, folder: Path, threads: int
) -> "tuple[OnnxRuntime | TorchRuntime, cache.Prepared]":
    prepared = cache.read_prepared(folder)
    if prepared is None:
        raise ModelError("its files have gone from the cache")
    try:
        if prepared.runtime == "torch":
            from rawikid.models.runtimes.torch_runtime import TorchRuntime

            return TorchRuntime(role, prepared.source, threads, cpu=bool(prepared.note)), prepared
        from rawikid.models.runtimes.onnx_runtime import OnnxRuntime

        return OnnxRuntime(folder, prepared.max_tokens, threads or _cores()), prepared
    except (ImportError, MemoryError):
        raise
    except Exception:
        cache.discard(folder)
        raise


def load_embedder(folder: Path, settings: EmbedderSettings, key: str | None, threads: int) -> Ready:
    """`folder` holds the prepared model, or only the measurements of one that a server runs."""
    runtime: Runtime
    if settings.url:
        from rawikid.models.runtimes.remote import Remote

        runtime, prepared = Remote(settings, key), None
    else:
        with _Loaded.loading:
            runtime, prepared = _open("embedder", folder, threads)
    embedding = Embedding(runtime, settings, prepared)
    facts = embedding.facts(folder)
    _Loaded.embedding = embedding
    return Ready(runtime.name, facts)


def load_scorer(role: Role, folder: Path, threads: int) -> Ready:
    with _Loaded.loading:
        runtime, prepared = _open(role, folder, threads)
    _Loaded.scorers[role] = partial(Lanes(runtime).spread, runtime.score)
    _Loaded.labels[role] = prepared.labels
    return Ready(runtime.name)


def embed_query(text: str) -> Floats:
    vector: Floats = _Loaded.embedding.query(text)[0]
    return vector


def embed_passages(texts: list[str], urgent: bool) -> list[Windows]:
    return _Loaded.embedding.passages(texts, urgent)


def rerank(pairs: list[Pair]) -> Floats:
    return _Loaded.scorers["reranker"](pairs, True)[:, 0]


def entail(pairs: list[Pair], urgent: bool) -> list[Entailment]:
    rows = softmax(_Loaded.scorers["checker"](pairs, urgent)).tolist()
    named = (dict(zip(_Loaded.labels["checker"], row, strict=True)) for row in rows)
    return [Entailment(row["entailment"], row.get("contradiction", 0.0)) for row in named]
