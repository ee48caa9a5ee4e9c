"""Plant contradictions, and count false disputes. docs/benchmarks.md gives the method.

python -m bench.disputes DATA [--seed N] [--planted N] [FOLDER ...]
"""

import argparse
import json
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.compiling import open_models
from rawikid.bases.layout import Layout
from rawikid.settings import Limits
from rawikid.sources.document import Document, Source
from rawikid.sources.reader import Reader
from rawikid.text.terms import overlap, terms
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.compilers.builtin.comparing import SAME_WORDS, disagree
from rawikid.wiki.compilers.builtin.disputes import Rivals, Sentences, rivals_of
from rawikid.wiki.compilers.builtin.extracts import extracts_of
from rawikid.wiki.compilers.builtin.store import EvidenceStore
from rawikid.wiki.plan import PlanDecisions, Planner

FIGURE = re.compile(r"(?<![\da-zA-Z.#,/-])\d{1,4}(?![\d.,])")


def disputes(sources: list[Source], judge: Judge) -> Iterator[Rivals]:
    """The compiler's own detector, without the writing."""
    extracts = {one.path: extracts_of(one) for one in sources}
    with tempfile.TemporaryDirectory() as folder, closing(Planner(Path(folder))) as planner:
        sentences = Sentences(EvidenceStore(Path(folder)).database)
        for source in sources:
            planner.put(source, "")
        homes = {
            path: one.title
            for one in planner.plan(PlanDecisions()).subjects
            for path in one.main_sources
        }
        for path, own in extracts.items():
            sentences.put(path, own)
            for pair in rivals_of(path, sentences, extracts.__getitem__, homes):
                yield from [pair] * disagree(pair.old.text, pair.new.text, pair.near, judge)


def note(name: str, text: str) -> Source:
    return Source(f"raw/{name}.txt", "", Document(text))


def labelled(data: Path, draw: random.Random, count: int) -> Iterator[tuple[str, str, str]]:
    """Claims that people wrote against a sentence, and some that they wrote for one."""
    lines = (data / "claims/fever-symmetric.jsonl").read_text("utf-8").splitlines()
    rows = draw.sample(list(map(json.loads, lines)), len(lines))
    for row in rows[: 2 * count]:
        old, new = " ".join(row["evidence"]), row["claim"]
        words = "the same" if overlap(terms(old), terms(new)) >= SAME_WORDS else "other"
        yield "true" if row["label"] == "supported" else f"English, in {words} words", old, new


def swapped(data: Path, draw: random.Random, count: int) -> Iterator[tuple[str, str, str]]:
    """A passage, and one of its sentences with another figure."""
    lines = (data / "retrieval/cmrc2018/corpus.jsonl").read_text("utf-8").splitlines()
    for line in draw.sample(lines, count):
        text = json.loads(line)["text"]
        if having := [one for one in re.findall(r"[^。]+。", text) if FIGURE.search(one)]:
            new = FIGURE.sub(lambda old: str(int(old[0]) + 3), draw.choice(having), 1)
            yield "Chinese, in the same words", text, new


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("folders", type=Path, nargs="*", help="bases that hold no real dispute")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--planted", type=int, default=60)
    options = parser.parse_args()
    draw, found = random.Random(options.seed), dict[str, list[bool]]()
    with open_models() as models, tempfile.TemporaryDirectory() as cache:
        judge = Judge(Checker(models, Path(cache)))
        for pairs in (labelled, swapped):
            for kind, old, new in pairs(options.data, draw, options.planted):
                is_found = any(disputes([note("1", old), note("2", new)], judge))
                found.setdefault(kind, []).append(is_found)
        for kind, each in sorted(found.items()):
            print(f"{kind}: {sum(each)} of {len(each)} marked", flush=True)
        for root in map(Path.resolve, options.folders):
            files = sorted(one for one in (root / "raw").rglob("*") if one.is_file())
            with closing(Reader(Limits())) as reader:
                sources = [reader.read(Layout(root), str(one.relative_to(root))) for one in files]
            marked = list(disputes(sources, judge))
            print(f"{root.name}: {len(marked)} disputes in {len(sources)} sources", flush=True)
            for pair in marked:
                print(f"  {pair.old.path}: {pair.old.text}\n  {pair.new.path}: {pair.new.text}\n")


if __name__ == "__main__":
    main()
