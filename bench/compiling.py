"""Compiling a base in this process, for the benchmarks of the wiki."""

import html
import math
import re
import shutil
import tarfile
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.chat import Chat
from rawikid.models.service import Models
from rawikid.settings import EmbedderSettings, Settings
from rawikid.sources.document import SourceError
from rawikid.sources.reader import Reader
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.compilers.writer.compiler import WriterCompiler
from rawikid.wiki.log.changes import Change
from rawikid.wiki.wiki import Wiki

# As in the daemon, index.md rests during a long run: so long, or so many times what it took.
INDEX_SECONDS = 5
INDEX_RESTS = 40
FOOTNOTE = re.compile(r'^\[\^\w+\]: \[.*?\]\((\S+?)(?:#\S*)?\): "(.*)"$', re.MULTILINE)


def compile_all(
    root: Path,
    models: Models,
    order: list[str] | None = None,
    chat: Chat | None = None,
    singly: int = 0,
) -> Wiki:
    """The daemon's own compiler, editor and log, without its queue and its search.

    With `chat`, the compiler is `writer`. The last `singly` sources come one at a time.
    """
    layout, settings = Layout(root), Settings()
    reader = Reader(settings.limits)
    checker = Checker(models, cache := root / ".index")
    wiki = Wiki(
        lambda: layout,
        lambda path: reader.read(layout, path),
        checker,
        settings.wiki,
        lambda _: None,
    )
    files = sorted(file for file in (root / "raw").rglob("*") if file.is_file())
    every = [file.relative_to(root).as_posix() for file in files]
    waiting, due = deque(every if order is None else order), 0.0
    ahead: dict[str, str] = {}
    for path in list(waiting)[: len(waiting) - singly]:
        with suppress(SourceError):
            ahead[path] = reader.read(layout, path).sha256
    builtin = BuiltinCompiler(models, cache, lambda: ahead)
    compiler = WriterCompiler(builtin, lambda: chat, str) if chat else builtin
    with closing(builtin), closing(reader):
        builtin.update_subjects(wiki, False, lambda: False, math.inf)
        while waiting:
            try:
                path = waiting.popleft()
                wiki.compile(Change("added", path, ""), compiler, ahead=ahead.get(path, ""))
            except SourceError as error:
                print(f"{path}: {error}")
            if len(waiting) <= singly:
                compiler.update_subjects(wiki, False, lambda: False, math.inf)
            if time.monotonic() > due:
                used = time.thread_time()
                wiki.flush()
                rest = INDEX_RESTS * (time.thread_time() - used)
                due = time.monotonic() + max(INDEX_SECONDS, rest)
    wiki.flush()
    return wiki


@contextmanager
def open_models() -> Iterator[Models]:
    settings = Settings(embedder=EmbedderSettings(model=""))
    with closing(Models(settings, Paths.resolve().models, lambda progress: None)) as models:
        models.rerank("Loading is not timed.", ["Nor is this."], 600)
        models.entail([("Loading is not timed.", "Nor is this.")], None)
        yield models


def unpack(archive: Path, into: Path) -> list[Path]:
    with tarfile.open(archive) as tar:
        tar.extractall(into, filter="data")
    return sorted(into.rglob("*.md"))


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


def unpack_newsletters(data: Path, language: str, into: Path) -> list[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for archive in (data / "subjects").glob("*.xz"):
            unpack(archive, Path(folder))
        shutil.copytree(Path(folder, f"optech-{language}"), into)
    return sorted(into.rglob("*.md"))
