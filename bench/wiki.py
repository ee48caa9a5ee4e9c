"""Measure the built-in compiler. docs/compiler.md gives the figures and the method.

python bench/wiki.py triage DATA    how it groups the passages of xquad-en-zh
python bench/wiki.py tidb DATA OUT  the wiki of the TiDB manual, built in OUT and checked
"""

import argparse
import hashlib
import html
import json
import math
import random
import re
import shutil
import statistics
import tarfile
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote

from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.settings import EmbedderSettings, Settings
from rawikid.sources.document import SourceError
from rawikid.sources.reader import Reader
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.editor.support.checker import Checker
from rawikid.wiki.log.changes import Change
from rawikid.wiki.wiki import Wiki

# As in the daemon, index.md lags by this much during a long run.
INDEX_SECONDS = 5
PLANTED = 40
AMOUNT = re.compile(r"(?<![\w.])\d+(?= ?(?:秒|分钟|小时|天|个|倍|%|[KMGT]i?B))", re.ASCII)
FOOTNOTE = re.compile(r'^\[\^\w+\]: \[.*?\]\((\S+?)(?:#\S*)?\): "(.*)"$', re.MULTILINE)


def compile_all(root: Path, models: Models, order: list[str] | None = None) -> Wiki:
    """The daemon's own compiler, editor and log, without its queue and its search."""
    layout, settings = Layout(root), Settings()
    reader = Reader(settings.limits)
    checker = Checker(models, root / ".index")
    wiki = Wiki(
        lambda: layout,
        lambda path: reader.read(layout, path),
        checker,
        settings.wiki,
        lambda _: None,
    )
    files = sorted(file for file in (root / "raw").rglob("*") if file.is_file())
    every = [file.relative_to(root).as_posix() for file in files]
    waiting, flushed = deque(every if order is None else order), time.monotonic()
    with tempfile.TemporaryDirectory() as cache:
        compiler = BuiltinCompiler(models, Path(cache), lambda: len(waiting))
        with closing(compiler), closing(reader):
            while waiting:
                try:
                    wiki.compile(Change("added", path := waiting.popleft(), ""), compiler)
                except SourceError as error:
                    print(f"{path}: {error}")
                if time.monotonic() - flushed > INDEX_SECONDS:
                    wiki.flush()
                    flushed = time.monotonic()
            compiler.update_subjects(wiki, False, lambda: False, math.inf)
        wiki.flush()
    return wiki


@contextmanager
def open_models(embedder: bool = True) -> Iterator[Models]:
    settings = Settings() if embedder else Settings(embedder=EmbedderSettings(model=""))
    with closing(Models(settings, Paths.resolve().models, lambda progress: None)) as models:
        if embedder:
            models.embed_texts(["Loading is not timed."])
        yield models


def b_cubed(found: dict[str, str], true: dict[str, str]) -> tuple[float, float, float]:
    both = Counter((found[item], true[item]) for item in true)
    sizes, true_sizes = Counter(found.values()), Counter(true.values())
    precision = statistics.mean(both[found[i], true[i]] / sizes[found[i]] for i in true)
    recall = statistics.mean(both[found[i], true[i]] / true_sizes[true[i]] for i in true)
    return precision, recall, 2 * precision * recall / (precision + recall)


def grouping(data: Path, models: Models, seed: int | None) -> tuple[float, float, float]:
    """File names tell nothing of the topic. With a seed, the passages come shuffled."""
    lines = (data / "retrieval/xquad-en-zh/corpus.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    if seed is not None:
        random.Random(seed).shuffle(rows)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "raw").mkdir()
        true = {}
        for number, row in enumerate(rows):
            path = f"raw/{number:03}.txt"
            (root / path).write_text(row["text"], "utf-8")
            true[path] = row["_id"].partition("p")[0]
        wiki = compile_all(root, models)
        cited = {path: Counter(mention.path for mention in wiki.citing(path)) for path in true}
        found = {
            path: max(count, key=count.__getitem__, default=path) for path, count in cited.items()
        }
    return b_cubed(found, true)


def triage(data: Path) -> None:
    for embedder in (True, False):
        with open_models(embedder) as models:
            for seed in (None, 1, 2, 3):
                order = "as published" if seed is None else f"shuffle {seed}"
                scores = "P {:.3f}  R {:.3f}  F1 {:.3f}".format(*grouping(data, models, seed))
                print(
                    f"{'embedder' if embedder else 'words alone':12}{order:14}{scores}", flush=True
                )


def unpack(archive: Path, into: Path) -> list[Path]:
    with tarfile.open(archive) as tar:
        tar.extractall(into, filter="data")
    return sorted(into.rglob("*.md"))


def digest(folder: Path) -> str:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return hashlib.sha256(b"".join(bytes(file) + file.read_bytes() for file in files)).hexdigest()


def false_quotations(root: Path) -> tuple[int, list[str]]:
    """Checks each footnote of a Markdown source with none of the editor's code."""

    def bare(text: str) -> str:
        return re.sub(r"[\s\\]", "", html.unescape(text))

    total, false = 0, []
    for article in sorted((root / "wiki").glob("*/*.md")):
        text = article.read_text("utf-8")
        footnotes = FOOTNOTE.findall(text)
        assert len(footnotes) == len(re.findall(r"^\[\^", text, re.MULTILINE)), article
        targets = {target for target, _ in footnotes}
        sources = {one: bare((article.parent / unquote(one)).read_text("utf-8")) for one in targets}
        total += len(footnotes)
        false += [quote for target, quote in footnotes if bare(quote) not in sources[target]]
    return total, false


def planted_disputes(root: Path, models: Models) -> None:
    """Add notes that each repeat a claim with its one amount changed, and see where they land."""
    wiki = compile_all(root, models, [])
    claims = [
        (claim, amounts[0])
        for summary in wiki.list_articles()
        for claim in wiki.article(summary.path).claims
        if len(amounts := list(AMOUNT.finditer(claim.text))) == 1 and len(claim.citations) == 1
    ]
    notes = {}
    for number, (claim, amount) in enumerate(random.Random(1).sample(claims, PLANTED)):
        text = claim.text[: amount.start()] + str(int(amount[0]) + 7) + claim.text[amount.end() :]
        notes[f"raw/planted/{number}.md"] = text
        (root / "raw/planted").mkdir(exist_ok=True)
        (root / f"raw/planted/{number}.md").write_text(text, "utf-8")
    wiki = compile_all(root, models, list(notes))
    found = sum("disputed" in entry.verdicts for entry in wiki.log_page(PLANTED).entries)
    print(f"{found} of {PLANTED} planted contradictions are marked as disputed")


def tidb(data: Path, root: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = len(unpack(data / "corpora/tidb-docs-zh.tar.xz", Path(folder)))
        shutil.copytree(Path(folder, "tidb-docs-zh"), root / "raw")
    before = digest(root / "raw")
    with open_models() as models:
        started = time.monotonic()
        articles = compile_all(root, models).list_articles()
        seconds = time.monotonic() - started
    total, false = false_quotations(root)
    verdicts = re.findall(r"^- Disposition: (.*)", (root / "wiki/log.md").read_text("utf-8"), re.M)
    print(f"{sources:,} sources, {len(articles):,} articles, {seconds:.0f} s")
    print(dict(Counter(verdicts)), f"{sum(one.disputed for one in articles)} disputes")
    print(f"{total:,} footnotes, {len(false)} not in their source", *false, sep="\n")
    print("raw/ is", "unchanged" if digest(root / "raw") == before else "CHANGED")
    with open_models() as models:
        planted_disputes(root, models)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=["triage", "tidb"])
    parser.add_argument("data", type=Path, help="the folder with corpora/ and retrieval/")
    parser.add_argument("out", type=Path, nargs="?", help="a new folder for the TiDB wiki")
    options = parser.parse_args()
    if options.what == "triage":
        triage(options.data)
    else:
        tidb(options.data, (options.out or Path(tempfile.mkdtemp())).resolve())


if __name__ == "__main__":
    main()
