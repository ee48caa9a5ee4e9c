"""The embedder and the reranker, as the rest of the daemon uses them."""

import itertools
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from rawiki.protocol.daemon import ModelState
from rawiki.protocol.envelope import Progress
from rawikid.models.child import ChildDied
from rawikid.models.host import Host
from rawikid.models.measured import read_measured
from rawikid.models.messages import EmbedPassages, EmbedQuery, ModelError, Request, Rerank, Rows
from rawikid.models.slot import Slot
from rawikid.models.values import Embedder, Floats, ModelUnavailable, Windows, unit
from rawikid.settings import Settings

__all__ = ["Embedder", "ModelUnavailable", "Models", "Windows"]

# What a loaded model gets for one query or one reranking, however short the wait for loading.
QUERY_SECONDS = 5.0
RERANK_SECONDS = 60.0
# A worker that misses this many of those limits in a row hangs, and is replaced.
MISSES_OF_A_HUNG_WORKER = 3


class Models:
    """Safe to call from any thread. Nothing is downloaded, started or loaded until it is needed.

    Each method raises `ModelUnavailable` when its model is off or has failed, or when it is not
    ready within `wait` seconds. Those with no `wait` wait until it is ready or has failed.
    """

    def __init__(
        self, settings: Settings, cache: Path, on_progress: Callable[[Progress], None]
    ) -> None:
        self._settings = settings
        self._host = Host(settings.models.idle_seconds)
        self._embedder = Slot("embedder", settings, cache, self._host, on_progress)
        self._reranker = Slot("reranker", settings, cache, self._host, on_progress)
        self._facts: Embedder | None = None
        self._misses = 0

    def embedder(self, wait: float | None = None) -> Embedder:
        """The model is loaded only if it was never measured."""
        if self._facts is None:
            known = read_measured(self._embedder.folder, self._settings.embedder)
            self._facts = known.embedder if known else self._embedder.acquire(wait)[1].embedder
        assert self._facts
        return self._facts

    def embed_query(self, text: str, wait: float) -> Floats:
        rows = self._call(self._embedder, EmbedQuery(text), wait, QUERY_SECONDS)
        vector: Floats = rows.matrix()[0]
        return vector

    def embed_passages(self, texts: Sequence[str], *, urgent: bool = False) -> list[Windows]:
        """At low priority unless `urgent`."""
        if not texts:
            return []
        rows = self._call(self._embedder, EmbedPassages(list(texts), urgent), None, None)
        ends = list(itertools.accumulate(map(len, rows.spans)))
        return list(map(Windows, np.split(rows.matrix(), ends[:-1]), rows.spans))

    def embed_texts(self, texts: Sequence[str], *, urgent: bool = False) -> Floats:
        """One row for each text: the mean of its windows."""
        if not texts:
            return np.zeros((0, self.embedder().dimension), np.float32)
        passages = self.embed_passages(texts, urgent=urgent)
        return unit(np.stack([windows.vectors.mean(axis=0) for windows in passages]))

    def rerank(self, query: str, passages: Sequence[str], wait: float) -> Floats:
        """The cross-encoder's logit for each passage."""
        if not passages:
            return np.zeros(0, np.float32)
        request = Rerank(query, list(passages))
        return self._call(self._reranker, request, wait, RERANK_SECONDS).matrix()[:, 0]

    def states(self) -> list[ModelState]:
        return [self._embedder.state(), self._reranker.state()]

    def close(self) -> None:
        self._embedder.close()
        self._reranker.close()
        self._host.close()

    def _call(self, slot: Slot, request: Request, wait: float | None, limit: float | None) -> Rows:
        began = time.monotonic()
        try:
            with self._host.in_use():
                try:
                    rows = self._ask(slot, request, wait, limit)
                except ChildDied:
                    # Most deaths come from outside, so a new worker gets the request once more.
                    left = None if wait is None else wait - (time.monotonic() - began)
                    rows = self._ask(slot, request, left, limit)
        except ModelError as error:
            raise slot.fail(error) from None
        slot.succeeded()
        return rows

    def _ask(self, slot: Slot, request: Request, wait: float | None, limit: float | None) -> Rows:
        worker, ready = slot.acquire(wait)
        if ready.embedder:
            promised, self._facts = self._facts, ready.embedder
            # The caller would file the new model's vectors under the old one's key.
            if promised and promised.key != ready.embedder.key:
                raise ModelUnavailable("The embedder has changed.", loading=True)
        try:
            rows = worker.ask(request).result(None if limit is None else max(limit, wait or 0))
        except TimeoutError:
            self._misses += 1
            if self._misses % MISSES_OF_A_HUNG_WORKER == 0:
                worker.stop()
            raise ModelUnavailable(f"The {slot.role} is slow to answer.", loading=True) from None
        self._misses = 0
        assert isinstance(rows, Rows)
        return rows
