"""Texts to unit vectors, on any runtime: prefixes, windows and the measuring of the model."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from rawikid.models.cache import FORMAT_VERSION, Prepared
from rawikid.models.measured import Measured, read_measured, write_measured
from rawikid.models.probes import measure, read_probes
from rawikid.models.runtimes.lanes import Lanes, lower_priority
from rawikid.models.runtimes.prefixes import choose_prefixes
from rawikid.models.runtimes.runtime import Runtime
from rawikid.models.runtimes.windows import cut_windows
from rawikid.models.values import Embedder, Floats, ModelError, Windows, digest, unit
from rawikid.settings import EmbedderSettings

# Two marks around the text, and two tokens that a window may gain when it is read on its own.
RESERVED_TOKENS = 4
# Below this cosine between two vectors of one text, they do not come from the same model.
SAME_MODEL = 0.95
# It reads 512 tokens, but ranks better with these, most of all across languages.
_BEST_WINDOWS = {"granite-embedding-107m-multilingual": 128}


class Embedding:
    def __init__(
        self, runtime: Runtime, settings: EmbedderSettings, prepared: Prepared | None
    ) -> None:
        self._runtime = runtime
        self._settings = settings
        self._prepared = prepared
        self._lanes = Lanes(runtime)
        self._prefixes = choose_prefixes(settings, prepared.prompts if prepared else {})
        room = runtime.max_tokens - RESERVED_TOKENS
        query_room, passage_room = (room - len(runtime.tokens(each)) for each in self._prefixes)
        if min(query_room, passage_room) < 1:
            raise ModelError(f"its {runtime.max_tokens} tokens leave no room after the prefix")
        self._query_window = query_room
        window = settings.window_tokens or _BEST_WINDOWS.get(settings.model.rpartition("/")[2])
        self._window = min(passage_room, window or passage_room)
        self._dimension: int | None = None

    def query(self, text: str) -> Floats:
        """A query that is longer than a window gets the mean of its windows."""
        spans = cut_windows(text, self._runtime.tokens(text), self._query_window)
        texts = [self._prefixes[0] + text[start:end].strip() for start, end in spans]
        if len(texts) == 1:
            return self._lanes.alone(lambda: self._embed(texts))
        return unit(self._spread(texts, urgent=True).mean(axis=0, keepdims=True))

    def passages(self, texts: Sequence[str], urgent: bool) -> list[Windows]:
        if not urgent:
            lower_priority()
        spans = [cut_windows(text, self._runtime.tokens(text), self._window) for text in texts]
        windows = [
            self._prefixes[1] + text[start:end].strip()
            for text, of_text in zip(texts, spans, strict=True)
            for start, end in of_text
        ]
        ends = list(accumulate(map(len, spans)))
        return list(map(Windows, np.split(self._spread(windows, urgent), ends[:-1]), spans))

    def facts(self, folder: Path) -> Embedder:
        queries, passages = read_probes()
        fingerprint = self._embed(passages[:1])[0]
        self._dimension = len(fingerprint)
        known = read_measured(folder, self._settings)
        if (
            known
            and len(known.fingerprint) == len(fingerprint)
            and fingerprint @ np.array(known.fingerprint) >= SAME_MODEL
        ):
            return known.embedder
        embedder = measure(
            self._key(fingerprint),
            self._spread([self._prefixes[0] + text for text in queries], urgent=True),
            self._spread([self._prefixes[1] + text for text in passages], urgent=True),
        )
        write_measured(folder, self._settings, Measured(embedder, fingerprint.tolist()))
        return embedder

    def _key(self, fingerprint: Floats) -> str:
        # A server tells no revision, and some ignore the name. The largest parts of a vector
        # tell models apart, and are the least likely to change with rounding.
        revision = (
            self._prepared.revision
            if self._prepared
            else (len(fingerprint), np.argsort(-np.abs(fingerprint))[:3].tolist())
        )
        made_by = (FORMAT_VERSION, revision, self._runtime.name, self._prefixes, self._window)
        return f"{self._settings.model}@{digest(made_by)}"

    def _spread(self, texts: Sequence[str], urgent: bool) -> Floats:
        # Texts of like length make batches with little padding. Repeats are embedded once.
        distinct = sorted(dict.fromkeys(texts), key=len, reverse=True)
        rows = {text: row for row, text in enumerate(distinct)}
        return self._lanes.spread(self._embed, distinct, urgent)[[rows[text] for text in texts]]

    def _embed(self, texts: Sequence[str]) -> Floats:
        vectors = self._runtime.embed(texts)
        if not np.isfinite(vectors).all():
            raise ModelError("it gave a vector that holds something other than numbers")
        if self._dimension not in (None, vectors.shape[1]):
            raise ModelError(f"its vectors had {self._dimension} numbers, now {vectors.shape[1]}")
        return unit(vectors)
