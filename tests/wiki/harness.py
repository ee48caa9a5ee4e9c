"""A real wiki on disk with the built-in compiler, driven as the daemon's jobs drive it."""

import math
import os
import time
from pathlib import Path

from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.settings import (
    CheckerSettings,
    EmbedderSettings,
    Limits,
    RerankerSettings,
    Settings,
    WikiSettings,
)
from rawikid.sources.reader import Reader
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.compilers.builtin.compiler import BuiltinCompiler
from rawikid.wiki.curation.curator import Curator
from rawikid.wiki.wiki import Wiki

RETURNS = """# Returns

An order can be sent back for a refund.

## Time limit

Customers may return an order within 30 days of delivery.

## Refunds

A refund is paid to the card that was used for the order.
"""
THIRTY = "Customers may return an order within 30 days of delivery."
FOURTEEN = THIRTY.replace("30", "14")
ARTICLE = "wiki/shop/Returns.md"
STORING = """# Storing tea

Tea goes stale through air, light and moisture.

An airtight tin protects the leaves better than a glass jar.
"""
READER = Reader(Limits())


def open_models(embedder=True, checker=False, reranker=False):
    settings = Settings(
        embedder=EmbedderSettings() if embedder else EmbedderSettings(model=""),
        checker=CheckerSettings() if checker else CheckerSettings(model=""),
        reranker=RerankerSettings() if reranker else RerankerSettings(model=""),
    )
    return Models(settings, Paths.resolve().models, lambda progress: None)


NO_MODELS = open_models(embedder=False)


class Harness:
    def __init__(self, folder, models=NO_MODELS, keep_off_seconds=0):
        self.root = Path(folder).resolve() / "base"
        self.layout = Layout(self.root)
        (self.root / "raw").mkdir(parents=True, exist_ok=True)
        self.models, self._settings = models, WikiSettings(keep_off_seconds=keep_off_seconds)
        self.on_write = lambda path: None
        self.restart()

    def restart(self):
        """Forget all that is not on disk."""
        self.wiki = Wiki(
            lambda: self.layout,
            self.read,
            Checker(self.models, self.root.parent),
            self._settings,
            lambda path: self.on_write(path),
            past=self.root.parent / "past",
        )
        self.compiler = BuiltinCompiler(self.models, self.root.parent / "triage")
        self.wiki.take_advice(self.compiler.advice)
        self.curator = Curator(self.wiki, "kb", self.hashes)

    def read(self, path):
        return READER.read(self.layout, path)

    def write(self, path, text, age=1):
        """Save a file as a person did `age` seconds ago."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        os.utime(file, (time.time() - age,) * 2)
        self.wiki.refresh()

    def replace(self, path, old, new):
        assert old in self.text(path)
        self.write(path, self.text(path).replace(old, new, 1))

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)
        self.wiki.refresh()

    def delete(self, path):
        (self.root / path).unlink()
        self.wiki.refresh()

    def text(self, path=ARTICLE):
        return (self.root / path).read_bytes().decode()

    def paths(self, pattern):
        files = (file for file in self.root.glob(pattern) if file.is_file())
        return sorted(file.relative_to(self.root).as_posix() for file in files)

    def articles(self):
        return self.paths("wiki/[!.]*/*.md")

    def snapshot(self):
        return {path: (self.root / path).read_bytes() for path in self.paths("wiki/**/*")}

    def hashes(self):
        return {path: self.read(path).sha256 for path in self.paths("raw/**/*")}

    def pending(self):
        return self.wiki.changes(self.hashes())

    def compile(self, **options):
        """The verdicts of each pending source."""
        done = [self.wiki.compile(one, self.compiler, **options) for one in self.pending()]
        self.compiler.update_subjects(self.wiki, False, lambda: False, math.inf)
        self.wiki.flush()
        return {one.path: one.verdicts for one in done}

    def add(self, path, text):
        self.write(path, text)
        return self.compile()[path]

    def claims(self, path=ARTICLE):
        return {claim.text: claim.status for claim in self.wiki.article(path).claims}

    def mark(self, text, path=ARTICLE):
        """The first footnote mark of a claim."""
        claim = next(one for one in self.wiki.article(path).claims if one.text == text)
        return f"[^{claim.citations[0].label}]"

    def cut(self, text, path=ARTICLE, footnote=False):
        """Delete a claim by hand."""
        mark, blocks = self.mark(text, path), self.wiki.article(path).blocks
        kept = (b for b in blocks if mark not in b.text or (b.text[0] == "[" and not footnote))
        self.write(path, "".join(block.text + block.gap for block in kept))

    def lint(self, **options):
        return self.wiki.lint(self.hashes(), **options)

    def check_all(self):
        return self.wiki.check_all(self.hashes, [object()])

    def rules(self, **options):
        return [(one.rule, one.fixed) for one in self.lint(**options)]
