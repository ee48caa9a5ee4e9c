"""Kill the daemon at random moments while files change, then check that nothing was lost."""

import argparse
import hashlib
import math
import os
import random
import re
import shutil
import signal
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from bench.prose import SUBJECTS, document, report
from rawiki import Client
from rawiki.daemon_process import running_pid
from rawiki.errors import DaemonDown
from rawiki.evaluation.private import private_daemon
from rawiki.paths import Paths

_MOST_FILES = 40
_CHANGES_IN_A_LIFE = 4
_LONGEST_LIFE_SECONDS = 1.5
# Most kills wait for a write to the wiki, so that they hit work on a slow machine too.
_AIMED_SHARE = 0.8
_LONGEST_AIM_SECONDS = 0.4
_PATIENCE_SECONDS = 30
_SETTINGS = {
    "wiki": {"quiet_seconds": 0.05, "keep_off_seconds": 0},
    "watch": {"settle_seconds": 0.05},
    "jobs": {"retry_seconds": 0.1},
    "checker": {"model": ""},
    "nightly": {"check_minutes": 100_000},
}


class Person:
    """Creates, edits, renames and deletes sources, and writes lines into articles."""

    def __init__(self, root: Path, seed: int) -> None:
        self.root = root
        self.sources: dict[str, str] = {}
        self.lines: list[str] = []
        self.changes = 0
        self._chance = random.Random(seed)

    def work(self, stop: threading.Event, longest_pause: float = 0.4) -> None:
        while not stop.wait(self._chance.uniform(0.02, longest_pause)):
            self.change()

    def change(self) -> None:
        chance = self._chance
        self.changes += 1
        new = f"raw/{chance.choice('abc')}/{self.changes}.md"
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        old = chance.choice(sorted(self.sources) or [new])
        crowded = len(self.sources) >= _MOST_FILES
        action = chance.choice(["create", "create", "edit", "rename", "delete", "annotate"])
        if len(self.sources) < 5 or (action == "create" and not crowded):
            self._write(new)
        elif action == "edit":
            self._write(old)
        elif action == "rename":
            (self.root / old).rename(self.root / new)
            self.sources[new] = self.sources.pop(old)
        elif action == "annotate":
            self._annotate()
        else:
            (self.root / old).unlink()
            del self.sources[old]

    def _write(self, path: str) -> None:
        chance = self._chance
        self.sources[path] = chance.choice([document(chance), report(chance, self.changes)])
        (self.root / path).write_text(self.sources[path])

    def _annotate(self) -> None:
        if articles := sorted(self.root.glob("wiki/*/*.md")):
            line = f"My own note number {self.changes}."
            with self._chance.choice(articles).open("a") as article:
                article.write(f"\n{line}\n")
            self.lines.append(line)


def run(folder: Path, kills: int, seed: int, model: bool, minutes: float = math.inf) -> list[str]:
    """What was found wrong."""
    off = {role: {"model": ""} for role in ("embedder", "reranker") if not model}
    sections = _SETTINGS | off
    person, chance = Person(folder / "kb", seed), random.Random(seed)
    paths, until = Paths.resolve(folder / "home"), time.monotonic() + 60 * minutes
    done = aimed = 0
    with private_daemon(folder / "home", sections) as client:
        client.init(str(person.root), "kb")
        while done < kills and time.monotonic() < until:
            pid = _started(client)
            aimed += _live(client, person, chance)
            os.kill(pid, signal.SIGKILL)
            while running_pid(paths) == pid:
                time.sleep(0.01)
            client.close()
            if (done := done + 1) % 50 == 0:
                print(f"{done} kills so far", flush=True)
        _started(client)
        client.compile(confirm=True)
        client.wait()
        wrong = [*_lost(person), *_torn(client), *_verdicts(client, person)]
        survived = _searches(client)
    shutil.rmtree(paths.index)
    with private_daemon(folder / "home", sections) as client:
        client.wait()
        rebuilt = _searches(client)
    wrong += [f"{q!r} differs from a rebuild" for q in survived if survived[q] != rebuilt[q]]
    if not any(survived.values()):
        wrong.append("no search found anything")
    wrong += [
        line for line in paths.log_file.read_text().splitlines() if '"level": "error"' in line
    ]
    subjects = sum("type: subject" in file.read_text() for file in person.root.glob("wiki/*/*.md"))
    print(f"{done} kills, {aimed} of them just after a write to the wiki; {person.changes} changes")
    print(f"{len(person.lines)} lines by a person; {subjects} articles of subjects at the end")
    return wrong


def _started(client: Client) -> int:
    """The daemon's process. On a busy machine it may take longer to start than a client waits."""
    for _ in range(20):
        with suppress(DaemonDown):
            return client.hello().pid
    return client.hello().pid


def _live(client: Client, person: Person, chance: random.Random) -> bool:
    """Change files until it is time for a kill. True if the wiki has just been written."""

    def written() -> list[int]:
        files = (person.root / "wiki" / name for name in ("log.md", ".rawiki/blocks"))
        return [file.stat().st_mtime_ns for file in files if file.exists()]

    before, began, aims = written(), time.monotonic(), chance.random() < _AIMED_SHARE
    for _ in range(_CHANGES_IN_A_LIFE - 1):
        person.change()
    for turn in count(1):
        if not aims or written() != before or time.monotonic() > began + _PATIENCE_SECONDS:
            break
        time.sleep(0.01)
        # On a busy machine, most of the compiled sources may be deleted before more come.
        problems = client.status().bases[0].problems if turn % 100 == 0 else []
        if any(one.code == "sources_vanished" for one in problems):
            client.compile(confirm=True)
        if turn % 1000 == 0:
            person.change()
    hit = written() != before
    pause = chance.uniform(0, _LONGEST_AIM_SECONDS if aims else _LONGEST_LIFE_SECONDS) / 2
    time.sleep(pause)
    person.change()
    time.sleep(pause)
    return hit


def _lost(person: Person) -> list[str]:
    root = person.root
    on_disk = {
        str(f.relative_to(root)): f.read_text() for f in root.glob("raw/**/*") if f.is_file()
    }
    wiki = "".join(file.read_text() for file in root.glob("wiki/*/*.md"))
    wrong = [
        f"{line!r} stands {wiki.count(line)} times"
        for line in person.lines
        if wiki.count(line) != 1
    ]
    return wrong + (["raw/ is not as it was written"] if on_disk != person.sources else [])


def _torn(client: Client) -> list[str]:
    wrong = []
    for summary in client.list_articles().articles:
        article = client.read_article(summary.path)
        defined = {citation.label: citation for citation in article.citations}
        if not article.text.startswith(("# ", "---\n")) or not article.text.endswith("\n"):
            wrong.append(f"{article.path} is torn")
        elif set(re.findall(r"\[\^(\w+)\]", article.text)) != defined.keys():
            wrong.append(f"{article.path} lacks a footnote")
        else:
            standing = [claim for claim in article.claims if claim.status != "outdated"]
            cited = [(claim.text, defined[label]) for claim in standing for label in claim.labels]
            times = Counter((text, citation.path) for text, citation in cited)
            wrong += [f"{article.path} has {key} twice" for key, n in times.items() if n > 1]
            wrong += [
                f"{article.path} has a claim without evidence: {claim.text}"
                for claim in standing
                if not any(defined[label].found for label in claim.labels)
            ]
    return wrong


def _verdicts(client: Client, person: Person) -> list[str]:
    entries = client.log(limit=5000).entries
    wrong = []
    for path, text in person.sources.items():
        version = f"(sha256 {hashlib.sha256(text.encode()).hexdigest()[:8]}"
        # A rename carries the verdict along, so a version is known by its hash.
        own = [e for e in entries if e.verdicts and any(version in line for line in e.details)]
        if len(own) != 1 or not client.tree(path).entries[0].verdicts:
            wrong.append(f"{path} has {len(own)} verdicts")
    return wrong


def _searches(client: Client) -> dict[str, list[tuple[str, int | None, float, str]]]:
    results = {query: client.search(query, top_k=20, min_score=0) for query in SUBJECTS}
    return {
        query: [(hit.path, hit.line, hit.score, hit.snippet) for hit in result.hits]
        for query, result in results.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", action="store_true", help="with embedder and reranker")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop killing after these")
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="rawiki-faults-"))
    if found := run(scratch, options.kills, options.seed, options.model, options.minutes):
        raise SystemExit("\n".join([*found, f"The files are kept in {scratch}."]))
    shutil.rmtree(scratch)
    print("Nothing was lost, torn or written twice, and search equals a fresh rebuild.")
