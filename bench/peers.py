"""Other tools, set up as their own manuals suggest."""

import os
import re
import subprocess
import time
from pathlib import Path

import bm25s
import duckdb
import lancedb
import pyarrow as pa
import Stemmer
from lancedb.index import FTS
from sentence_transformers import SentenceTransformer

from rawiki import Client
from rawikid.settings import Settings

_HAN = re.compile(r"[\u3400-\u9fff]+")
_stem = Stemmer.Stemmer("english").stemWords


def plain_embedder() -> SentenceTransformer:
    """In float, since the published half precision is slower on most processors."""
    return SentenceTransformer(Settings().embedder.model, device="cpu").float()


def terms(text: str) -> list[str]:
    """Stems without stop words, and Han unigrams and bigrams: neither peer splits Chinese."""
    words = re.findall(r"\w+", _HAN.sub(" ", text.lower()))
    found = _stem([word for word in words if word not in bm25s.stopwords.STOPWORDS_EN])
    for run in _HAN.findall(text):
        found += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return found


class Bm25s:
    def __init__(self, texts: dict[str, str]) -> None:
        self._names = list(texts)
        self._index = bm25s.BM25()
        self._index.index([terms(text) for text in texts.values()], show_progress=False)

    def search(self, query: str, count: int) -> list[str]:
        found, _ = self._index.retrieve([terms(query) or [""]], k=count, show_progress=False)
        return [self._names[at] for at in found[0]]


class LanceHybrid:
    """A row for each chunk of a base, with the mean of its windows' vectors. Default fusion."""

    def __init__(self, client: Client, kb: str | None, folder: Path) -> None:
        chunks, vectors = client.export(str(folder / "export"), kb).files
        means = """
            SELECT digest, list(mean ORDER BY place)::FLOAT[384] AS vector FROM (
                SELECT digest, place, avg(part) AS mean FROM (
                    SELECT digest, unnest(vector) AS part, generate_subscripts(vector, 1) AS place
                    FROM read_parquet($vectors)
                ) GROUP BY ALL
            ) GROUP BY digest"""
        rows = duckdb.sql(
            f"SELECT path, text, vector FROM read_parquet($chunks) JOIN ({means}) USING (digest)",
            params={"chunks": chunks, "vectors": vectors},
        ).to_arrow_table()
        spaced = pa.array([" ".join(terms(text)) for text in rows["text"].to_pylist()])
        self._table = lancedb.connect(folder / "lance").create_table(
            "chunks", rows.append_column("terms", spaced), mode="overwrite"
        )
        plain = FTS(base_tokenizer="whitespace", stem=False, remove_stop_words=False)
        self._table.create_index("terms", config=plain)
        self._embedder = plain_embedder()

    def search(self, query: str, count: int) -> list[str]:
        hybrid = self._table.search(query_type="hybrid").vector(self._embedder.encode(query))
        found = hybrid.text(" ".join(terms(query)) or "-").distance_type("cosine").limit(count)
        return found.to_arrow()["path"].to_pylist()


def qmd_seconds(scratch: Path, *arguments: str) -> float:
    """One run of qmd, with its index and settings under `scratch`."""
    folders = {"XDG_CACHE_HOME": str(scratch), "XDG_CONFIG_HOME": str(scratch)}
    began = time.perf_counter()
    subprocess.run(["qmd", *arguments], env=os.environ | folders, check=True, capture_output=True)
    return time.perf_counter() - began
