"""A real base folder with its projection, driven without a daemon."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest

from rawiki.protocol.search import Search
from rawikid.bases.layout import Layout
from rawikid.models.values import Embedder, ModelUnavailable, Windows, unit
from rawikid.projection.projection import Projection
from rawikid.projection.reading import is_current
from rawikid.search.engine import Target, search
from rawikid.settings import Limits
from rawikid.sources.document import FileStat
from rawikid.sources.reader import Reader
from rawikid.wiki.article.searchable import article_text

WINDOW = 400


class NoModels:
    def embedder(self, *args, **kwargs):
        raise ModelUnavailable("The model is off.")

    embed_query = rerank = embedder

    def close(self):
        pass


class WordVectors(NoModels):
    """An embedder that is quick and counts its work: a text is the sum of its words' vectors."""

    def __init__(self, key="words"):
        self.key = key
        self.embedded = []

    def embedder(self, wait=None):
        return Embedder(self.key, 96, 0.0, 0.1, 0.5, (0.0,) * 96)

    def embed_query(self, text, wait):
        words = re.findall(r"\w+", text.lower())
        hashes = b"".join(hashlib.shake_128(f"{self.key}{w}".encode()).digest(96) for w in words)
        return unit(np.frombuffer(hashes, np.int8).reshape(-1, 96).sum(axis=0).astype(np.float32))

    def embed_passages(self, texts, *, urgent=False):
        self.embedded += texts
        return [self._windows(text) for text in texts]

    def _windows(self, text):
        spans = [(at, min(len(text), at + WINDOW)) for at in range(0, len(text), WINDOW)]
        return Windows(np.stack([self.embed_query(text[a:b], 0) for a, b in spans]), spans)


class Harness:
    def __init__(self, root: Path, index: Path, name="kb"):
        self.root, self.index, self.name = root, index, name
        self.layout = Layout(root)
        self.reader = Reader(Limits())
        self.projection = self._open()

    def _open(self):
        return Projection(self.index, lambda: self.layout, self.reader, Limits(), article_text)

    def reopen(self):
        self.projection.close()
        self.projection = self._open()

    def close(self):
        self.projection.close()
        self.reader.close()

    def write(self, files):
        """Write files (under raw/ unless the path starts with wiki/; None deletes), and learn."""
        for name, content in files.items():
            file = self.root / (name if name.startswith("wiki/") else f"raw/{name}")
            if content is None:
                file.unlink(missing_ok=True)
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.learn()

    def learn(self):
        on_disk = {
            file.relative_to(self.root).as_posix(): file.stat()
            for area in ("raw", "wiki")
            for file in sorted((self.root / area).rglob("*"))
            if file.is_file()
        }
        gone = [path for path in self.projection.files() if path not in on_disk]
        stats = [FileStat(path, s.st_size, s.st_mtime_ns) for path, s in on_disk.items()]
        known, limits = self.projection.files(), self.projection.limits
        changed = [
            s for s in stats if not (s.path in known and is_current(known[s.path], s, limits))
        ]
        return {each.path: each.outcome for each in self.projection.learn(changed, gone)}

    def embed(self, models):
        while self.projection.embed(models, 500):
            pass

    @property
    def target(self):
        return Target(self.name, self.name, self.layout, self.projection)

    def search(self, query, models=None, **options):
        return search(Search(query, **options), [self.target], models or NoModels())

    def paths(self, query, models=None, **options):
        return [hit.path for hit in self.search(query, models, **options).hits]

    def disk_use(self):
        return sum(file.stat().st_size for file in self.index.rglob("*") if file.is_file())


@pytest.fixture
def harness(tmp_path):
    made = Harness(tmp_path / "kb", tmp_path / "index [1] it's")
    yield made
    made.close()
