"""The process that runs the embedder and the reranker. It is one, so that they share memory."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from rawikid.models import cache
from rawikid.models.messages import (
    EmbedPassages,
    EmbedQuery,
    LoadEmbedder,
    LoadReranker,
    ModelError,
    Ready,
    Reply,
    Request,
    Rerank,
    Role,
    Rows,
)
from rawikid.models.runtimes.embedding import Embedding
from rawikid.models.runtimes.lanes import Lanes
from rawikid.models.runtimes.runtime import Runtime
from rawikid.models.serving import Send, serve

if TYPE_CHECKING:
    from rawikid.models.runtimes.exported import Exported
    from rawikid.models.runtimes.original import Original


def _cores() -> int:
    """A second thread on one core adds nothing to matrix products."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, psutil.cpu_count(logical=False) or usable or 1)


def _open(role: Role, folder: Path, threads: int) -> "tuple[Exported | Original, cache.Prepared]":
    prepared = cache.read_prepared(folder)
    if prepared is None:
        raise ModelError("its files have gone from the cache")
    try:
        if prepared.runtime == "torch":
            from rawikid.models.runtimes.original import Original

            return Original(role, prepared.source, threads), prepared
        from rawikid.models.runtimes.exported import Exported

        return Exported(folder, prepared.max_tokens, threads or _cores()), prepared
    except (ImportError, MemoryError):
        raise
    except Exception:
        cache.discard(folder)
        raise


class Worker:
    """The daemon asks for no work before the model that does it is loaded."""

    _embedding: Embedding
    _reranker: "Exported | Original"
    _reranker_lanes: Lanes

    def __init__(self) -> None:
        # One at a time, so that the second model finds the first one's vocabulary.
        self._loading = threading.Lock()

    def handle(self, request: Request, send: Send) -> Reply:
        match request:
            case EmbedQuery():
                return self._embedding.query(request.text)
            case EmbedPassages():
                return self._embedding.passages(request.texts, request.urgent)
            case Rerank():
                pairs = [(request.query, passage) for passage in request.passages]
                return Rows.of(self._reranker_lanes.spread(self._reranker.score, pairs, True))
            case LoadEmbedder():
                return self._load_embedder(request)
            case _:
                assert isinstance(request, LoadReranker)
                with self._loading:
                    self._reranker, _ = _open("reranker", Path(request.folder), request.threads)
                self._reranker_lanes = Lanes(self._reranker)
                return Ready(self._reranker.name)

    def _load_embedder(self, request: LoadEmbedder) -> Ready:
        folder = Path(request.folder)
        runtime: Runtime
        if request.settings.url:
            from rawikid.models.runtimes.remote import Remote

            runtime, prepared = Remote(request.settings), None
        else:
            with self._loading:
                runtime, prepared = _open("embedder", folder, request.threads)
        embedding = Embedding(runtime, request.settings, prepared)
        facts = embedding.facts(folder)
        self._embedding = embedding
        return Ready(runtime.name, facts)


if __name__ == "__main__":
    serve(Worker().handle)
