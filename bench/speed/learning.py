"""How long it takes to learn and to compile."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.peers import qmd_seconds
from bench.speed.timing import command_seconds, seconds
from rawiki import Client
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search

_ROUNDS = 3
_RESCANS = 3
_SCALED = (("learn", (3800, 38_000)), ("compile", (200, 2000)), ("compile", (1000, 10_000)))


def _init_and_learn(client: Client, root: Path, raw: Path) -> None:
    client.init(str(root), raw=[str(raw)], settings={"compile": "manual"})
    report = client.learn(root.name).bases[0]
    assert report.docs and not report.error


def _warm(folder: Path) -> None:
    """Both tools read from the page cache."""
    for file in folder.rglob("*.md"):
        file.read_bytes()


def against_qmd(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    """With default settings, so embedding goes on beside both. The daemon runs already."""
    for corpus in sorted(corpora.iterdir()):
        first, again, peer = [], [], []
        for number in range(_ROUNDS):
            folder = scratch / f"{corpus.name}-{number}"
            with private_daemon(folder / "home", {}) as client:
                _warm(corpus)
                first.append(seconds(_init_and_learn, client, folder / "kb", corpus))
                _warm(corpus)
                again += [command_seconds(folder / "home", "learn") for _ in range(_RESCANS)]
            if shutil.which("qmd"):
                _warm(corpus)
                adding = qmd_seconds(folder, "collection", "add", str(corpus), "--name", "kb")
                peer.append((adding, qmd_seconds(folder, "update")))
        for at, (what, ours) in enumerate([("init to searchable", first), ("unchanged", again)]):
            line = f"{corpus.name}, {what}: {median(ours):.2f} s"
            if peer:
                theirs = median(times[at] for times in peer)
                line += f"; qmd {theirs:.2f} s, {theirs / median(ours):.1f}x"
            yield line


def scaling(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    every = sorted((corpora / "tldr").rglob("*.md"))
    for work, sizes in _SCALED:
        times = []
        for size in sizes:
            folder = scratch / f"{work}-{size}"
            for file in random.Random(1).sample(every, size):
                copy = folder / "files" / file.relative_to(corpora / "tldr")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)
            with private_daemon(folder / "home", {}) as client:
                client.init(name="warm")
                full_search(client, Search("load the embedder"))
                client.pause()
                _warm(folder / "files")
                took = seconds(_init_and_learn, client, folder / "kb", folder / "files")
                times.append(took if work == "learn" else seconds(client.compile, "kb"))
        yield (
            f"{work}, {sizes[0]} and {sizes[1]} sources: {times[0]:.1f} s and {times[1]:.1f} s, "
            f"{times[1] / times[0]:.1f}x"
        )
