"""How often `ask` is right on people's questions, and the fit of its score.

`fit` reports each set by a fit without it, and writes the weights of a fit on all but news-zh.
`ask` puts questions to a running daemon: the sets of other kinds, or the look-ups of bench/lookups.
"""

import argparse
import json
import random
import shelve
import shutil
import statistics
import sys
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression

from rawiki.client import Client
from rawiki.evaluation.private import full_search, private_daemon
from rawiki.paths import Paths
from rawiki.protocol.search import Search, SearchResult
from rawikid.answer import Documents, Library, scoring
from rawikid.answer.candidates import gather, reranked
from rawikid.answer.points import Cited
from rawikid.answer.question import read_question
from rawikid.answer.scoring import AnswerWeights, Signals, signals_of
from rawikid.answer.stretches import Stretch
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.models.values import Floats
from rawikid.settings import Settings
from rawikid.sources.document import Source
from rawikid.sources.reader import Reader

FITTED = ("clapnq", "tatqa", "fairytales", "cmrc", "meetings")
SETS = (*FITTED, "news-zh")
# So many questions of a set are drawn. Half of clapnq's have no answer, which the others lack.
DRAWN = {"clapnq": 200, "meetings": 60, "news-zh": 70}
USUALLY_DRAWN = 100
LOOKUPS = Path(__file__).with_name("lookups")
# A right answer is in the first statement, and that is at most this long.
LONGEST = 700
# A passage with this probability by itself is right about half the time with its neighbours.
SURE = 0.33
# What a question counts for in the fit once its answers are taken away.
NEAR_MISS = 0.3


class Asked(msgspec.Struct, frozen=True):
    question: str
    answers: list[str] = []
    path: str = ""
    lines: list[tuple[int, int]] = []
    earlier: list[str] = []
    sources: list[str] = []

    @property
    def selection(self) -> list[str]:
        return [f"raw/{self.path}"] if self.path else []

    @property
    def has_answer(self) -> bool:
        return bool(self.answers or self.lines or self.sources)

    def is_right(self, statement: str, path: str, line: int) -> bool:
        """A set gives the words of its answers, or their lines, or their sources."""
        if self.lines or self.sources:
            is_within = any(first <= line <= last for first, last in self.lines)
            return is_within or path.removeprefix("raw/") in self.sources
        said = "".join(statement.split()).casefold()
        holds = any("".join(one.split()).casefold() in said for one in self.answers)
        return holds and len(statement) <= LONGEST


class Sample(msgspec.Struct, frozen=True):
    """One question's candidates: the signals of each, its length and whether it is right."""

    asked: Asked
    signals: list[Signals]
    lengths: list[int]
    right: list[bool]


def questions(root: Path, most: int) -> list[Asked]:
    lines = (root / "questions.jsonl").read_text("utf-8").splitlines()
    random.Random(0).shuffle(lines)
    return [
        msgspec.json.decode(line, type=Asked)
        for line in lines[: most or DRAWN.get(root.name, USUALLY_DRAWN)]
    ]


@contextmanager
def serving(data: Path, keep: Path, names: Sequence[str]) -> Iterator[Client]:
    with private_daemon(keep / "home", {"embedder": {"on_battery": True}}) as daemon:
        for name in names:
            if (LOOKUPS / name).exists():
                shutil.copytree(LOOKUPS / name, keep / name, dirs_exist_ok=True)
            elif not (keep / name).exists():
                with tarfile.open(data / f"questions/{name}.tar.xz") as archive:
                    archive.extractall(keep, filter="data")
            if not (keep / name / "raw").exists():
                shutil.copytree(data / name, keep / name / "raw")
            daemon.wait(daemon.init(str(keep / name), name, settings={"compile": "manual"}).base.id)
        yield daemon


class Files(Documents):
    """A base that has no wiki."""

    def __init__(self, root: Path, kb_id: str, reader: Reader) -> None:
        self._layout, self._reader, self.kb_id = Layout(root), reader, kb_id
        self._folded = {}
        self.source = cast(Any, self._source)

    def _source(self, path: str) -> Source:
        return self._reader.read(self._layout, path)

    def superseded(self, path: str) -> list[Cited]:
        return []


class Remembering:
    """The reranker, which reads no pair twice."""

    def __init__(self, read: Callable[[str, Sequence[str], float], Floats], kept: Any) -> None:
        self._read, self._kept = read, kept

    def rerank(self, query: str, passages: Sequence[str], wait: float) -> Floats:
        known = self._kept.get(query, {})
        if new := [one for one in passages if one not in known]:
            known |= zip(new, self._read(query, new, 3600).tolist(), strict=True)
            self._kept[query] = known
        return np.array([known[one] for one in passages], np.float32)


def collect(
    asked: Asked, search: Callable[[Search], SearchResult], files: Files, models: Any
) -> list[Sample]:
    """The question as it is, and, as a near miss, without the candidates that answer it."""
    filters = Search("", sources=asked.selection)
    library = Library(search, filters, {files.kb_id: files}, lambda _: (), models)
    pool = gather(read_question(asked.question, date.today()), library)
    read = reranked(pool, library)

    def is_right(one: Stretch) -> bool:
        line = one.source.document.line_at(one.start)
        return asked.is_right(f"({one.context.label}) {one.shown}", one.source.path, line)

    def sample(some: Sequence[tuple[Stretch, float]]) -> Sample:
        lengths, right = [len(one.text) for one, _ in some], [is_right(one) for one, _ in some]
        return Sample(asked, signals_of(pool, some), lengths, right)

    rest = [(one, logit) for one, logit in read if not is_right(one)]
    return [sample(read), sample(rest)] if len(rest) < len(read) else [sample(read)]


def fit(questions: Sequence[list[Sample]]) -> AnswerWeights:
    """On the few candidates of each question that could be chosen."""
    rows: list[tuple[Signals, bool, float]] = []
    for samples in questions:
        for sample, weight in zip(samples, (1, NEAR_MISS), strict=False):
            each = sorted(
                zip(sample.signals, sample.right, strict=True), key=lambda e: -e[0]["reranker"]
            )
            rows += [(signals, right, weight) for signals, right in each[:8]]
    names = list(dict.fromkeys(name for signals, _, _ in rows for name in signals))
    usual = {
        name: statistics.fmean(one[name] for one, right, _ in rows if right and name in one)
        for name in names
        if name.startswith(scoring.BY_WORDS)
    }
    values = np.array([[(usual | signals)[name] for name in names] for signals, _, _ in rows])
    spread = values.std(axis=0) + 1e-6
    model = LogisticRegression(C=0.1, max_iter=2000)
    model.fit(values / spread, [row[1] for row in rows], [row[2] for row in rows])
    signals = dict(zip(names, (model.coef_[0] / spread).round(4).tolist(), strict=True))
    usual = {name: round(value, 4) for name, value in usual.items()}
    return AnswerWeights(SURE, round(float(model.intercept_[0]), 4), signals, usual)


def choice(sample: Sample, weights: AnswerWeights) -> int | None:
    worths = list(map(weights.worth, sample.signals, sample.lengths))
    return worths.index(max(worths)) if worths and max(worths)[0] else None


def report(name: str, outcomes: Sequence[tuple[Asked, bool | None]]) -> tuple[int, ...]:
    """An outcome is None where `ask` declined."""
    answerable = sum(asked.has_answer for asked, _ in outcomes)
    right, wrong = (sum(outcome is one for _, outcome in outcomes) for one in (True, False))
    print(
        f"{name:12} right {right} of {answerable} ({right / answerable:.0%}), "
        f"wrong {wrong} of {len(outcomes)} ({wrong / len(outcomes):.0%})"
    )
    return right, answerable, wrong, len(outcomes)


def held_out(sets: dict[str, list[list[Sample]]], keep: Path) -> None:
    """In the last line, each set that has `answers` counts by its whole size."""
    totals = np.zeros(4)
    for name, own in sets.items():
        weights = fit([one for other in FITTED if other != name for one in sets[other]])
        picks = [(samples[0], choice(samples[0], weights)) for samples in own]
        counts = report(name, [(s.asked, None if at is None else s.right[at]) for s, at in picks])
        if any(sample.asked.answers for sample, _ in picks):
            totals += np.array(counts) * len(questions(keep / name, sys.maxsize)) / len(own)
    print(f"{'all':12} right {totals[0] / totals[1]:.1%}, wrong {totals[2] / totals[3]:.1%}")


def run_fit(daemon: Client, keep: Path, most: int) -> None:
    models, reader = (
        Models(Settings(), Paths.resolve().models, lambda _: None),
        Reader(Settings().limits),
    )
    sets = {}
    with shelve.open(str(keep / "reranked")) as kept:
        reranker = Remembering(models.rerank, kept)
        for name in SETS:
            files = Files(keep / name, daemon.status(name).bases[0].base.id, reader)

            def search(request: Search, name: str = name) -> SearchResult:
                return full_search(daemon, msgspec.structs.replace(request, kb=name))

            asked = questions(keep / name, most)
            sets[name] = [collect(one, search, files, reranker) for one in asked]
    models.close()
    held_out(sets, keep)
    weights = msgspec.toml.encode(fit([one for name in FITTED for one in sets[name]]))
    head = b"# Written by `python -m bench.answers fit`.\n"
    Path(scoring.__file__).with_name("weights.toml").write_bytes(head + weights)


def run_ask(daemon: Client, root: Path, most: int) -> None:
    outcomes, seconds = list[tuple[Asked, bool | None]](), []
    full_search(daemon, Search("ready", root.name, deep=True))
    for asked in questions(root, most):
        began = time.perf_counter()
        answer = daemon.ask(
            asked.question, root.name, sources=asked.selection, earlier=asked.earlier
        )
        seconds.append(time.perf_counter() - began)
        first = answer.answer.partition("\n\n")[0].rpartition(" ")[0]
        cited = answer.citations[:1]
        outcome = asked.is_right(first, cited[0].path, cited[0].line or 0) if cited else None
        outcomes.append((asked, outcome))
        with (root / "answers.jsonl").open("a", encoding="utf-8") as file:
            said = [outcome, asked.question, answer.answer]
            print(json.dumps(said, ensure_ascii=False), file=file)
    report(root.name, outcomes)
    print(f"{'':12} median {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("fit", "ask"))
    parser.add_argument("data", type=Path)
    parser.add_argument("keep", type=Path, help="a folder in which the bases last between runs")
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--most", type=int, default=0, help="questions of each set")
    options = parser.parse_args()
    keep = options.keep.resolve()
    with serving(options.data, keep, options.sets) as client:
        if options.command == "fit":
            run_fit(client, keep, options.most)
        for name in options.sets if options.command == "ask" else ():
            run_ask(client, keep / name, options.most)
