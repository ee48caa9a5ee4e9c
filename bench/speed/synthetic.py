"""Synthetic vectors for a base too large to embed: real ones, mixed at random."""

from contextlib import closing
from pathlib import Path

import numpy as np

from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.models.values import Embedder, Windows, unit
from rawikid.projection.projection import Projection
from rawikid.settings import Settings
from rawikid.sources.reader import Reader
from rawikid.wiki.article.searchable import article_text

# The mean of the default model's windows, on the two corpora.
_WINDOW_BYTES = 400


class _Mixer:
    def __init__(self, samples: list[str]) -> None:
        with closing(Models(Settings(), Paths.resolve().models, lambda _: None)) as models:
            self._facts, real = models.embedder(), models.embed_passages(samples)
        self._real = unit(np.stack([windows.vectors.mean(axis=0) for windows in real]))
        self._chance = np.random.default_rng(1)

    def embedder(self, wait: float | None = None) -> Embedder:
        return self._facts

    def embed_passages(self, texts: list[str], *, urgent: bool = False) -> list[Windows]:
        return [self._windows(-(-len(text.encode()) // _WINDOW_BYTES), len(text)) for text in texts]

    def _windows(self, count: int, length: int) -> Windows:
        picked = self._real[self._chance.integers(len(self._real), size=(3, count))]
        mixed = picked[0] + 0.6 * picked[1] - 0.4 * picked[2]
        return Windows(unit(mixed), [(0, length)] * count)


def fill_vectors(home: Path, kb_id: str, samples: list[str]) -> None:
    """The daemon of `home` must be stopped."""
    limits, mixer = Settings().limits, _Mixer(samples)
    folder = Paths.resolve(home).index / kb_id / "projection"
    projection = Projection(folder, lambda: Layout(home), Reader(limits), limits, article_text)
    with closing(projection):
        while projection.embed(mixer, 8000):
            pass
