"""What bases cost while nothing happens in them."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import psutil

from bench.usage import cpu_seconds
from rawiki.evaluation.private import private_daemon

_COUNTS = (5, 50)
# By then each base's index is closed.
_REST_SECONDS = 75
_IDLE_SECONDS = 120
_SETTINGS = {role: {"model": ""} for role in ("embedder", "reranker", "checker")}


def many_bases(data: Path, corpora: Path, scratch: Path) -> Iterator[str]:
    """The two daemons run side by side. Each base has one note."""
    with ExitStack() as stack:
        pids = []
        for count in _COUNTS:
            folder = scratch / str(count)
            client = stack.enter_context(private_daemon(folder / "home", _SETTINGS))
            for number in range(count):
                (raw := folder / f"kb{number}" / "raw").mkdir(parents=True)
                (raw / "note.md").write_text(f"# Note\n\nThis is the note of base {number}.\n")
                client.init(str(raw.parent))
            client.wait()
            pids.append(client.hello().pid)
        time.sleep(_REST_SECONDS)
        before = [cpu_seconds(pid) for pid in pids]
        time.sleep(_IDLE_SECONDS)
        few, many = (
            (cpu_seconds(pid) - used) / _IDLE_SECONDS
            for pid, used in zip(pids, before, strict=True)
        )
        threads = [psutil.Process(pid).num_threads() for pid in pids]
        yield (
            f"{_COUNTS[0]} and {_COUNTS[1]} idle bases: {threads[0]} and {threads[1]} threads; "
            f"{few:.2%} and {many:.2%} of a core, {many / few:.1f}x"
        )
