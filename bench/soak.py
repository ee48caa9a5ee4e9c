"""Many clients and steady edits: no request may fail, and what the daemon holds must level off."""

import argparse
import random
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import numpy as np

from bench.faults import Person
from bench.prose import SUBJECTS
from bench.usage import disk_megabytes, family, megabytes
from rawiki import Client, RawikiError
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.protocol.search import Search

CLIENTS = 16
_SAMPLE_SECONDS = 5
# The last quarter's median may lie this far above the second's.
_LEVEL = 1.15


def _client(home: Path, seed: int, stop: threading.Event, outcomes: Counter[str]) -> None:
    chance = random.Random(seed)
    with Client(home=home, autostart=False) as client:
        while not stop.wait(chance.uniform(0, 0.5)):
            subject = chance.choice(SUBJECTS)
            calls = {
                lambda s=subject: client.search(s): 120,
                lambda s=subject: client.search(s, mode="keyword"): 40,
                client.status: 20,
                lambda: client.tree("raw"): 10,
                client.list_articles: 5,
                client.log: 5,
                client.learn: 2,
                lambda s=subject: client.ask(s): 1,
            }
            try:
                chance.choices(list(calls), list(calls.values()))[0]()
                outcomes["answered"] += 1
            except RawikiError as error:
                outcomes[f"failed: {error.message}"] += 1


def run(folder: Path, minutes: float) -> bool:
    home, stop, person = folder / "home", threading.Event(), Person(folder / "kb", 1)
    tallies = [Counter[str]() for _ in range(CLIENTS)]
    samples = []
    with private_daemon(home, {"wiki": {"keep_off_seconds": 2}}) as client:
        client.init(str(person.root))
        person.change()
        client.wait()
        full_search(client, Search(SUBJECTS[0], deep=True))
        threads = [threading.Thread(target=person.work, args=[stop, 2.0])]
        threads += [
            threading.Thread(target=_client, args=[home, seed, stop, tally])
            for seed, tally in enumerate(tallies)
        ]
        for thread in threads:
            thread.start()
        pid, end = client.hello().pid, time.monotonic() + minutes * 60
        try:
            while time.monotonic() < end:
                time.sleep(_SAMPLE_SECONDS)
                files = sum(process.num_fds() for process in family(pid))
                disk = disk_megabytes(home / "index") + disk_megabytes(home / "state")
                samples.append((megabytes(pid), files, disk, disk_megabytes(person.root)))
        finally:
            stop.set()
            for thread in threads:
                thread.join()
    outcomes = sum(tallies, Counter[str]())
    print(f"{person.changes} changes; {dict(outcomes)}")
    quarters = np.array([np.median(part, axis=0) for part in np.array_split(np.array(samples), 4)])
    names = ("memory, MB", "open files", "index and state, MB", "the base itself, MB")
    for name, medians in zip(names, quarters.T, strict=True):
        print(f"{name:22} median of each quarter: {medians.round(1).tolist()}")
    # The base grows: its log is append-only, and outdated claims stay until they are pruned.
    level = (quarters[3, :3] <= _LEVEL * quarters[1, :3]).all()
    return bool(level) and set(outcomes) == {"answered"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(0 if run(Path(scratch), parser.parse_args().minutes) else "It failed.")
