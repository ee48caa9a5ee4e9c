"""Embedding a corpus and answering from it, against the first release with its own embedder."""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.compiling import unpack_newsletters
from bench.release import PROJECT, both_releases, running
from bench.speed.timing import seconds
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search

_EVERY_NTH_FILE = 3


def _times(folder: Path, raw: Path, questions: list[str]) -> tuple[float, float]:
    """The first quarter of the questions loads the models, and is not timed."""
    with private_daemon(folder / "home", {"embedder": {"on_battery": True}}) as client:
        client.pause()
        client.init(str(folder / "kb"), settings={"compile": "manual"})
        full_search(client, Search("load the embedder"))
        shutil.copytree(raw, folder / "kb/raw", dirs_exist_ok=True)
        client.learn()
        embedding = seconds(lambda: (client.resume(), client.wait()))
        full_search(client, Search("mempool", deep=True))
        asking = [seconds(client.ask, question) for question in questions]
    return embedding, median(asking[len(asking) // 4 :])


def against_release(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    (raw := scratch / "raw").mkdir(parents=True)
    for file in unpack_newsletters(data, "en", scratch / "all")[::_EVERY_NTH_FILE]:
        shutil.copy2(file, raw)
    with (PROJECT / "bench/questions.tsv").open(encoding="utf-8") as table:
        rows = csv.DictReader(table, delimiter="\t")
        questions = [row["question"] for row in rows if row["set"] == "newsletters"]
    times = []
    for number, code in enumerate(both_releases(scratch / "release")):
        with running(code):
            times.append(_times(scratch / str(number), raw, questions))
    for work, now, then in zip(("embedding a corpus", "ask, median"), *times, strict=True):
        yield f"{work}: {now:.2f} s; the first release {then:.2f} s, {then / now:.1f}x"
