"""The tuned model path against plain sentence-transformers, on the same windows."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from bench.peers import plain_embedder
from bench.speed.timing import seconds
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search
from rawikid.projection.chunking import Chunk, embedded_text

_EVERY_NTH_FILE = 40


def against_plain(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    raw = scratch / "kb/raw"
    raw.mkdir(parents=True)
    for number, file in enumerate(sorted(corpora.glob("tidb*/**/*.md"))[::_EVERY_NTH_FILE]):
        shutil.copy2(file, raw / f"{number}.md")
    with private_daemon(scratch / "home", {"embedder": {"on_battery": True}}) as client:
        client.pause()
        client.init(str(raw.parent), settings={"compile": "manual"})
        full_search(client, Search("load the embedder"))
        client.learn()
        ours = seconds(lambda: (client.resume(), client.wait()))
        chunks, vectors = (pq.read_table(f).to_pylist() for f in client.export(str(scratch)).files)
    texts = {
        row["digest"]: embedded_text(
            row["title"], Chunk(0, 1, None, row["heading"], row["text"], row["lead_in"])
        )
        for row in chunks
    }
    windows = [texts[row["digest"]][row["start"] : row["end"]] for row in vectors]
    model = plain_embedder()
    model.encode(windows[:32])
    theirs = seconds(model.encode, windows)
    yield (
        f"embedding {len(windows)} windows: {len(windows) / ours:.0f} a second; "
        f"sentence-transformers {len(windows) / theirs:.0f}, {theirs / ours:.1f}x"
    )
