"""Time the web page's views in a small wiki and in a large one."""

import argparse
import http.cookiejar
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from urllib.parse import quote

from bench.speed.timing import seconds
from rawiki.evaluation.private import private_daemon

_MOST_TIMES = 2.0
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_SENTENCES = 8
_TOPICS = 10
# So many articles to one with a finding.
_FAULTY = 20
_SETTINGS = {role: {"model": ""} for role in ("embedder", "reranker", "checker")} | {
    "nightly": {"check_minutes": 100_000, "catch_up": False}
}


def _write_sources(raw: Path, count: int) -> list[Path]:
    """Each is about a thing of its own, and mentions two others."""
    chance = random.Random(1)

    def word() -> str:
        return "".join(chance.choices(_SYLLABLES, k=4))

    names, files = [word().title() for _ in range(count)], []
    for number, name in enumerate(names):
        facts = [
            f"The {word()} of {name} is made from {word()} and {word()} in {word()} workshops."
            for _ in range(_SENTENCES)
        ]
        facts += [f"{name} trades its {word()} with {names[number - far]}." for far in (1, 7)]
        files.append(file := raw / f"topic {number % _TOPICS}" / f"{name}.md")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n\n".join([f"# {name}", *facts]) + "\n")
    return files


class _Served:
    """`first` has the seconds that each view took when it was first opened."""

    def __init__(self, launch: str, kb: str, article: Path, views: dict[str, str]) -> None:
        cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self._opener = urllib.request.build_opener(cookies, urllib.request.ProxyHandler({}))
        self._opener.open(launch).read()
        self._base, self._views = f"{launch.partition('/?')[0]}/b/{kb}/", views
        self.article = article
        self.first = {view: self.open(view) for view in views}

    def open(self, view: str) -> float:
        return seconds(lambda: self._opener.open(self._base + self._views[view]).read())


@contextmanager
def _served(folder: Path, count: int) -> Iterator[_Served]:
    files = _write_sources(folder / "kb" / "raw", count)
    with private_daemon(folder / "home", _SETTINGS) as client:
        kb = client.init(str(folder / "kb"), "kb").base.id
        client.compile()
        for file in files[1::_FAULTY]:
            file.write_text(file.read_text().rpartition("\n\n")[0] + "\n")
        client.compile()
        client.wait()
        articles = client.list_articles().articles
        path = next(one.path for one in articles if one.title == files[count // 2].stem)
        views = {"article": f"read/{quote(path)}", "overview": "wiki", "index": "wiki?all=1"}
        command = [sys.executable, "-m", "rawiki", "ui", "--no-open"]
        env = os.environ | {"RAWIKI_HOME": str(folder / "home")}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                launch = next(iter(server.stdout or ())).strip()
                served = _Served(launch, kb, folder / "kb" / path, views | {"lint": "lint"})
                print(f"{len(articles)} articles, {len(client.check_wiki().findings)} findings")
                yield served
            finally:
                server.terminate()


def _after_an_edit(served: _Served, view: str) -> float:
    with served.article.open("a") as article:
        article.write("\nChecked.\n")
    time.sleep(1.5)  # for the daemon to hear of it
    return served.open(view)


def run(folder: Path, sizes: list[int], turns: int) -> float:
    """The worst ratio of the large wiki's median to the small one's. The two take turns."""
    worst = 0.0
    with ExitStack() as stack:
        pair = [stack.enter_context(_served(folder / str(size), size)) for size in sizes]
        for view in pair[0].first:
            opens = [[one.open(view) for one in pair] for _ in range(turns)]
            edits = [[_after_an_edit(one, view) for one in pair] for _ in range(1 + turns // 20)]
            rows = {"": opens, " after an edit": edits, " first": [[s.first[view] for s in pair]]}
            for when, times in rows.items():
                small, large = map(statistics.median, zip(*times, strict=True))
                print(f"{view + when:<24}{small:8.4f} s{large:8.4f} s{large / small:6.1f}x")
                worst = worst if when else max(worst, large / small)
    return worst


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, nargs=2, default=[200, 2000])
    parser.add_argument("--turns", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if (ratio := run(Path(scratch), options.articles, options.turns)) > _MOST_TIMES:
            raise SystemExit(f"A view takes {ratio:.1f} times as long in the large wiki.")
