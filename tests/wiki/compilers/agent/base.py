"""A real wiki on disk, with the calls that a well-behaved model would make on it."""

import re

from rawiki.errors import Unavailable
from rawikid.bases.layout import Layout
from rawikid.settings import Limits, WikiSettings
from rawikid.sources.reader import Reader
from rawikid.wiki.check.checker import Checker
from rawikid.wiki.log.changes import Change
from rawikid.wiki.tools.toolbox import Toolbox
from rawikid.wiki.wiki import Wiki
from tests.models.chat.scripted import call
from tests.wiki.harness import NO_MODELS

TERMS = "# Terms\n\nAn order may be returned within 30 days of delivery.\n\nRefunds take 5 days.\n"
FAQ = "You can send an order back within 14 days. Return postage is free.\n"
ARTICLE = "wiki/shop/Returns.md"
THIRTY = "Customers have 30 days to return an order."


def claim(text, *quotes, heading=""):
    return {"text": text, "quotes": [{"text": quote} for quote in quotes], "heading": heading}


RETURNS = claim(THIRTY, "may be returned within 30 days of delivery")
READ = call("read_source")


def create(*claims, title="Returns"):
    return call("create_article", title=title, topic="shop", claims=list(claims))


def finish(*verdicts):
    return call("finish", verdicts=list(verdicts))


def id_of(words, text):
    """The id under which a tool's result shows the claim that holds `words`."""
    return re.search(rf"\[id (\w+)[^\]]*\] [^\n]*{re.escape(words)}", text)[1]


def broken_search(request):
    raise Unavailable("The projection is broken.")


class Base:
    def __init__(self, root):
        self.root = root
        self.layout = Layout(root)
        self.reader = Reader(Limits())
        self.wiki = Wiki(
            lambda: self.layout,
            lambda path: self.reader.read(self.layout, path),
            Checker(NO_MODELS, root / ".index"),
            WikiSettings(keep_off_seconds=0),
            lambda path: None,
        )

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)
        self.wiki.refresh()

    def text(self, path):
        return (self.root / path).read_text()

    def pending(self):
        paths = (str(file.relative_to(self.root)) for file in self.root.glob("raw/**/*.*"))
        return self.wiki.changes({path: self.sha256(path) for path in paths})

    def sha256(self, path):
        return self.reader.read(self.layout, path).sha256

    def change(self, path):
        pending = (change for change in self.pending() if change.path == path)
        return next(pending, Change("redo", path, self.sha256(path)))

    def articles(self):
        return sorted(str(file.relative_to(self.root)) for file in self.root.glob("wiki/*/*.md"))

    def compile(self, path, compiler, stop=lambda: False):
        change = self.change(path)
        return self.wiki.compile(change, compiler, background=False, stop=stop, name="agent")

    def toolbox(self, path, text=None, search=broken_search):
        """The tools for a source, which is written first if `text` is given."""
        if text is not None:
            self.write(path, text)
        compilation = self.wiki.begin(self.change(path), "external", False, lambda: False)
        return Toolbox(compilation, search)

    def compile_by_hand(self, path, text, *steps):
        toolbox = self.toolbox(path, text)
        for step in (READ, *steps):
            result = toolbox.call(*step.calls[0])
            assert result.ok, result.text

    def with_returns(self):
        self.compile_by_hand("raw/terms.md", TERMS, create(RETURNS), finish("new"))
        return self
