"""Query time, freshness and memory. The stored vectors are synthetic; all else is real."""

import itertools
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from bench.peers import LanceHybrid
from bench.sets import SETS
from bench.speed.synthetic import fill_vectors
from bench.speed.timing import command_seconds, seconds
from bench.usage import cpu_seconds, disk_megabytes, megabytes
from rawiki import Client
from rawiki.evaluation.dataset import read_questions, read_records, write_sources
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search

_QUERIES_EACH = 50
_ASKERS = 6
_UNLOAD_SECONDS = 20
# By then the models are unloaded and the projection is unmapped.
_REST_SECONDS = 75
_IDLE_SECONDS = 30


def _questions(data: Path) -> list[str]:
    sets = (read_questions(data / "retrieval" / name, "train")[:_QUERIES_EACH] for name in SETS)
    return [question.text for group in zip(*sets, strict=True) for question in group]


def _spread(times: list[float]) -> str:
    middle, slow = np.percentile(times, [50, 95]) * 1000
    return f"median {middle:.1f} ms, p95 {slow:.1f} ms"


@contextmanager
def _serving(data: Path, scratch: Path, folders: list[Path]) -> Iterator[Client]:
    with private_daemon(scratch / "home", {"embedder": {"model": ""}}) as client:
        raw = list(map(str, folders))
        base = client.init(str(scratch / "kb"), raw=raw, settings={"compile": "manual"}).base
        client.learn()
    fill_vectors(scratch / "home", base.id, _questions(data))
    with private_daemon(scratch / "home", {"models": {"idle_seconds": _UNLOAD_SECONDS}}) as client:
        client.wait()
        yield client


def _timed(client: Client, questions: list[str]) -> list[float]:
    for question in questions[:20]:
        full_search(client, Search(question, "kb"))
    return [seconds(client.search, question, "kb") for question in questions]


def against_lancedb(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    questions = _questions(data)
    for name in ("stard", "scifact"):
        write_sources(data / "retrieval" / name, scratch / name)
    small = [corpora / "tldr/pages/common"]
    large = [*sorted(corpora.iterdir()), scratch / "stard", scratch / "scifact"]
    for place, folders in ((scratch / "small", small), (scratch / "large", large)):
        with _serving(data, place, folders) as client:
            pid, chunks = client.hello().pid, client.list_bases().bases[0].chunks
            ours = _timed(client, questions)
            yield f"{chunks} chunks: {_spread(ours)}; {megabytes(pid):.0f} MB in all"
            yield _whole_process(place / "home")
            yield _saved_to_hit(client, place / "kb/raw")
            yield _at_rest(pid)
            lance = LanceHybrid(client, "kb", place)
            theirs = [seconds(lance.search, question, 8) for question in questions[:20] + questions]
            ratio = np.median(theirs[20:]) / np.median(ours)
            yield f"  LanceDB with its query encoding: {_spread(theirs[20:])}, {ratio:.1f}x"
            yield from _under_load(client, questions, place, corpora / "tldr")


def _under_load(client: Client, questions: list[str], place: Path, more: Path) -> Iterator[str]:
    idle = np.percentile(_timed(client, questions), 95)
    with _asking(place / "home", questions):
        times = _timed(client, questions)
    ratio = np.percentile(times, 95) / idle
    yield f"  beside {_ASKERS} clients that ask: {_spread(times)}, {ratio:.1f}x the idle p95"
    client.init(str(place / "bulk"), raw=[str(more)], settings={"compile": "manual"})
    learning = threading.Thread(target=client.learn, args=["bulk"])
    learning.start()
    asked = itertools.takewhile(lambda _: learning.is_alive(), itertools.cycle(questions))
    during = [seconds(client.search, question, "kb") for question in asked]
    for work, times in (("learn", during), ("embedding", _timed(client, questions))):
        ratio = np.percentile(times, 95) / idle
        yield f"  during a bulk {work}: {_spread(times)}, {ratio:.1f}x the idle p95"


@contextmanager
def _asking(home: Path, questions: list[str]) -> Iterator[None]:
    def ask(first: int) -> None:
        with Client(home=home, autostart=False) as client:
            for question in itertools.cycle(questions[first::_ASKERS]):
                client.ask(question, kb="kb")
                begun.set()
                if stop.is_set():
                    return

    begun, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor(_ASKERS) as pool:
        askers = [pool.submit(ask, first) for first in range(_ASKERS)]
        try:
            begun.wait(_REST_SECONDS)
            yield
        finally:
            stop.set()
    for one in askers:
        one.result()


def _whole_process(home: Path) -> str:
    bare = partial(subprocess.run, [sys.executable, "-c", "import zmq, msgspec, typer"], env={})
    runs = [(command_seconds(home, "search", "list files"), seconds(bare)) for _ in range(30)]
    ours, floor = np.median(runs, axis=0) * 1000
    return (
        f"  `rawiki search`: {ours:.0f} ms; its imports alone {floor:.0f} ms, {ours / floor:.2f}x"
    )


def _saved_to_hit(client: Client, raw: Path) -> str:
    def save_and_find(word: str) -> None:
        (raw / f"note-{len(word) % 5}.md").write_text(f"# Note\n\nToday's word is {word}.\n")
        while not client.search(word, mode="keyword").hits:
            time.sleep(0.01)

    times = []
    for number in range(40):
        time.sleep(random.uniform(0.1, 0.6))
        times.append(seconds(save_and_find, "zq" + "x" * number))
    client.wait()
    return f"  saved file to keyword hit: {_spread(times)}"


def _at_rest(pid: int) -> str:
    time.sleep(_REST_SECONDS)
    before = cpu_seconds(pid)
    time.sleep(_IDLE_SECONDS)
    share = (cpu_seconds(pid) - before) / _IDLE_SECONDS
    return f"  idle, models unloaded: {megabytes(pid):.0f} MB, {share:.2%} of a core"


def million(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    """Each chunk is sentences of the scifact abstracts, drawn at random."""
    abstracts = read_records(data / "retrieval/scifact/corpus.jsonl")
    sentences = [s for each in abstracts for s in each.text.split(". ") if 150 < len(s) < 180]
    chance, raw = random.Random(1), scratch / "kb/raw"
    raw.mkdir(parents=True)
    for number in range(10_000):
        parts = (f"## {n}\n\n{'. '.join(chance.sample(sentences, 2))}.\n\n" for n in range(300))
        (raw / f"{number}.md").write_text("".join(parts))
    with _serving(data, scratch, []) as client:
        times = _timed(client, _questions(data))
        yield (
            f"{client.list_bases().bases[0].chunks} chunks: {_spread(times)}; "
            f"{megabytes(client.hello().pid):.0f} MB in all; "
            f"{disk_megabytes(scratch / 'home/index'):.0f} MB on disk"
        )
