"""Run every speed benchmark, or those named."""

import argparse
import tarfile
import tempfile
from pathlib import Path

from bench.speed import checking, embedding, growth, idle, learning, queries

PARTS = {
    "learn": learning.against_qmd,
    "scaling": learning.scaling,
    "embedding": embedding.against_plain,
    "checking": checking.against_pytorch,
    "growth": growth.ten_times,
    "idle": idle.many_bases,
    "queries": queries.against_lancedb,
    "million": queries.million,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that holds corpora/ and retrieval/")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
options = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    corpora = Path(scratch, "corpora")
    for name in ("tldr", "tidb-docs-zh"):
        with tarfile.open(options.data / "corpora" / f"{name}.tar.xz") as archive:
            archive.extractall(corpora, filter="data")
    for part in options.parts:
        for line in PARTS[part](options.data, corpora, Path(scratch, part)):
            print(line, flush=True)
