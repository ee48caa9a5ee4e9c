"""The embedder, the reranker and the checker, as the rest of the daemon uses them."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TypeVar, get_args

import numpy as np
import structlog

from rawiki.protocol.daemon import ModelState
from rawiki.protocol.envelope import Progress
from rawikid.models import worker
from rawikid.models.cache import read_prepared
from rawikid.models.loader import Loader
from rawikid.models.measured import read_measured
from rawikid.models.values import (
    Embedder,
    Entailment,
    Floats,
    ModelUnavailable,
    Pair,
    Role,
    Windows,
)
from rawikid.process import ChildKind, Died, Supervisor
from rawikid.settings import Settings

__all__ = ["Embedder", "ModelUnavailable", "Models", "Windows"]

log = structlog.get_logger()
T = TypeVar("T")

# How long a caller waits for one query or one reranking, however short its wait for loading.
QUERY_SECONDS = 5.0
RERANK_SECONDS = 60.0
# Past this, and this much more for each text, the worker hangs and is replaced. A model server
# may take two minutes for each of its three tries.
DEADLINE_SECONDS = 400.0
_DEADLINE_SECONDS_EACH = 5.0


class Models:
    """Safe to call from any thread. Nothing is downloaded, started or loaded until it is needed.

    Each method raises `ModelUnavailable` when its model is off or has failed, or when it is not
    ready within `wait` seconds. Those with no `wait` wait until it is ready or has failed.
    """

    def __init__(
        self, settings: Settings, cache: Path, on_progress: Callable[[Progress], None]
    ) -> None:
        self._cache, self._on_progress = cache, on_progress
        self._open(settings)

    def apply(self, settings: Settings) -> None:
        """A call that waits for a replaced model is told to try again."""
        sections = attrgetter("embedder", "reranker", "checker", "models")
        if sections(settings) != sections(self._settings):
            retired = self._running
            self._open(settings)
            retired.close()

    def prepare(self) -> None:
        """Fetch what a first question will need, in the background and one model at a time."""
        loaders = [self._embedder, self._reranker]
        loaders += [self._checker] if self._settings.chat.model else []

        def in_turn() -> None:
            for loader in loaders:
                if not loader.url and read_prepared(loader.folder) is None:
                    with suppress(ModelUnavailable):
                        loader.acquire(None)

        threading.Thread(target=in_turn, daemon=True).start()

    def embedder(self, wait: float | None = None) -> Embedder:
        """The model is loaded only if it was never measured."""
        loader = self._embedder
        if loader.facts is None:
            known = read_measured(loader.folder, loader.settings.embedder)
            loader.facts = known.embedder if known else loader.acquire(wait)[1].embedder
        assert loader.facts
        return loader.facts

    def embed_query(self, text: str, wait: float) -> Floats:
        return self._call(self._embedder, partial(worker.embed_query, text), 1, wait, QUERY_SECONDS)

    def embed_passages(self, texts: Sequence[str], *, urgent: bool = False) -> list[Windows]:
        """At low priority unless `urgent`."""
        if not texts:
            return []
        work = partial(worker.embed_passages, list(texts), urgent)
        return self._call(self._embedder, work, len(texts))

    def rerank(self, query: str, passages: Sequence[str], wait: float) -> Floats:
        """The cross-encoder's logit for each passage."""
        if not passages:
            return np.zeros(0, np.float32)
        work = partial(worker.rerank, [(query, passage) for passage in passages])
        return self._call(self._reranker, work, len(passages), wait, RERANK_SECONDS)

    def entail(
        self, pairs: Sequence[Pair], wait: float | None = None, *, urgent: bool = False
    ) -> list[Entailment]:
        """How each premise bears on its hypothesis. At low priority unless `urgent`."""
        if not pairs:
            return []
        work = partial(worker.entail, list(pairs), urgent)
        return self._call(self._checker, work, len(pairs), wait)

    @property
    def checker_name(self) -> str:
        return self._checker.name

    def states(self) -> list[ModelState]:
        return [self._embedder.state(), self._reranker.state(), self._checker.state()]

    def close(self) -> None:
        self._running.close()

    def _open(self, settings: Settings) -> None:
        environment = worker.ENVIRONMENT | {"HF_HUB_OFFLINE": "1"}
        supervisor = Supervisor(
            ChildKind("rawiki-models", settings.models.idle_seconds, environment)
        )
        self._settings, self._running = settings, ExitStack()
        self._running.callback(supervisor.close)
        self._embedder, self._reranker, self._checker = (
            self._running.enter_context(
                closing(Loader(role, settings, self._cache, supervisor, self._on_progress))
            )
            for role in get_args(Role)
        )

    def _call(
        self,
        loader: Loader,
        work: Callable[[], T],
        texts: int,
        wait: float | None = None,
        patience: float | None = None,
    ) -> T:
        began, seconds = time.monotonic(), DEADLINE_SECONDS + texts * _DEADLINE_SECONDS_EACH
        try:
            try:
                result = self._ask(loader, work, seconds, wait, patience)
            except Died as death:
                # Most deaths come from outside, so a new worker gets the request once more.
                log.warning("model worker replaced", role=loader.role, status=death.status)
                left = None if wait is None else wait - (time.monotonic() - began)
                result = self._ask(loader, work, seconds, left, patience)
        except ModelUnavailable:
            raise
        except Exception as error:
            raise loader.fail(error) from None
        loader.succeeded()
        return result

    def _ask(
        self,
        loader: Loader,
        work: Callable[[], T],
        seconds: float,
        wait: float | None,
        patience: float | None,
    ) -> T:
        child, ready = loader.acquire(wait)
        if ready.embedder:
            promised, loader.facts = loader.facts, ready.embedder
            # The caller would file the new model's vectors under the old one's key.
            if promised and promised.key != ready.embedder.key:
                raise ModelUnavailable("The embedder has changed.", loading=True)
        asked = time.monotonic()

        def watch() -> None:
            if time.monotonic() - asked > max(patience or 0, wait or 0):
                raise ModelUnavailable(f"The {loader.role} is slow to answer.", loading=True)

        return child.call(work, seconds, watch if patience else None)
