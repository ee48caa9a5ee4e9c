"""The checks that every claim passes before it is written, whoever proposes it."""

import re
from collections.abc import Callable, Iterable, Sequence

import msgspec

from rawiki.errors import RawikiError
from rawikid.sources.document import ReadSource, Source, SourceError
from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Block
from rawikid.text.plain import shortened, squeezed, well_formed
from rawikid.wiki.article import forms, places
from rawikid.wiki.article.article import claim_id, role_of
from rawikid.wiki.article.forms import Footnote
from rawikid.wiki.check.grounds import Ground, Grounds
from rawikid.wiki.check.headings import is_plain_heading, require_fitting
from rawikid.wiki.check.meaning import EXTRACT, Judge, Support
from rawikid.wiki.check.quotations import Finder, Proposal, Quote, Span
from rawikid.wiki.errors import Refusal

# A claim is a paragraph and a quotation a passage. Both stand on one line that a person reads.
LONGEST_CLAIM = 4000
LONGEST_QUOTATION = 2000
LONGEST_HEADING = 300
MOST_QUOTATIONS = 20
# Fewer bytes than a short word or two Chinese characters occur in any source.
_SHORTEST_QUOTATION_BYTES = 4
# A claim seldom cites more sources than this, and a source may be 50 MB of text. One subject after
# another cites the same small sources, so more are kept while they have few characters in all.
_REMEMBERED_SOURCES = 6
_REMEMBERED_CHARS = 8_000_000
_BULLETS = {"": "", "bullet": "- ", "step": "1. "}
_PLACEHOLDER = "\ufffc"

# Gives the Markdown for a link that a claim asks for.
WriteLink = Callable[[inline.InlineLink], str]


class Checked(msgspec.Struct, frozen=True):
    """A claim that may be written. Its citations have no labels yet.

    A list's item has a `bullet`. In a table that is cited by row, `rows` go with its `body`.
    """

    id: str
    markdown: str
    citations: tuple[Footnote, ...]
    heading: str
    body: tuple[Block, ...] = ()
    support: Support = EXTRACT
    bullet: str = ""
    rows: tuple[tuple[Footnote, ...], ...] = ()
    label: str = ""

    @property
    def below(self) -> tuple[Block, ...]:
        """The blocks that go under its paragraph."""
        return self.body if self.support.stands else (*self.body, forms.unverified())


class Sources:
    """The sources that one piece of work reads. `current` stays as it was when the work began."""

    def __init__(self, read: ReadSource, current: Source | None = None) -> None:
        self.current = current
        self._read = read
        self._sources: dict[str, Source] = {current.path: current} if current else {}
        self._chars = 0
        self._finders: dict[str, Finder] = {}
        self._grounds: dict[str, Grounds] = {}

    def source(self, path: str) -> Source:
        if path not in self._sources:
            while len(self._sources) > _REMEMBERED_SOURCES and self._chars > _REMEMBERED_CHARS:
                oldest = next(p for p, one in self._sources.items() if one is not self.current)
                self._chars -= len(self._sources.pop(oldest).document.text)
                self._finders.pop(oldest, None)
                self._grounds.pop(oldest, None)
            try:
                self._sources[path] = self._read(path)
            except RawikiError as error:
                raise SourceError("missing", error.message) from None
            self._chars += len(self._sources[path].document.text)
        return self._sources[path]

    def finder(self, path: str) -> Finder:
        if path not in self._finders:
            self._finders[path] = Finder(self.source(path).document)
        return self._finders[path]

    def ground(self, path: str, span: Span) -> Ground:
        if path not in self._grounds:
            self._grounds[path] = Grounds(self.source(path))
        return self._grounds[path].of(span.start, span.end, span.text)

    def grounds(self, citations: Iterable[Footnote]) -> list[Ground]:
        """Those of a written claim. None at all if one of its quotations is lost."""
        try:
            spans = [(one.path, self.locate(one)) for one in citations]
        except SourceError:
            return []
        found = [self.ground(path, span) for path, span in spans if span]
        return found if len(found) == len(spans) else []

    def locate(self, citation: Footnote) -> Span | None:
        """Where a cited quotation stands now, nearest to where it stood. Raises `SourceError`."""
        finder = self.finder(citation.path)
        return finder.find(citation.quote, finder.start_of(citation.line, citation.page))

    def citation(self, path: str, span: Span, label: str = "") -> Footnote:
        own_lines = self.source(path).document.own_lines and not span.page
        return Footnote(label, path, span.text, span.line if own_lines else None, span.page)


def checked(
    statement: Proposal,
    sources: Sources,
    judge: Judge,
    write_link: WriteLink,
    has_heading: Callable[[str], bool],
) -> Checked:
    text = escapes.one_line(well_formed(statement.text))
    if not squeezed(text) or len(text) > LONGEST_CLAIM:
        raise Refusal(
            "invalid", f"A claim has 1 to {LONGEST_CLAIM} characters. Write one paragraph."
        )
    found = quoted(statement.quotes, sources)
    grounds = list(found.values())
    markdown = linked(text, write_link) if statement.links else escapes.inline(text)
    said = inline.plain(markdown)
    support = judge.support(said, grounds)
    heading = checked_heading(statement.heading, grounds, judge, has_heading)
    bullet = f"{statement.mark} " if statement.mark else _BULLETS[statement.item]
    return Checked(claim_id(said), markdown, tuple(found), heading, (), support, bullet)


def checked_heading(
    heading: str, grounds: list[Ground], judge: Judge, has_heading: Callable[[str], bool]
) -> str:
    heading = checked_name(heading, "heading")
    if role_of(heading) != "content":
        return ""
    if heading and not is_plain_heading(heading, grounds) and not has_heading(heading):
        require_fitting(heading, grounds, judge)
    return heading


def checked_name(name: str, what: str) -> str:
    name = escapes.one_line(well_formed(name))
    if len(name) > LONGEST_HEADING:
        raise Refusal("invalid", f"A {what} has at most {LONGEST_HEADING} characters. Shorten it.")
    return name


def quoted(quotes: Sequence[Quote], sources: Sources) -> dict[Footnote, Ground]:
    if not quotes:
        raise Refusal("no_citation", "A claim needs a quotation. Quote the words that support it.")
    if len(quotes) > MOST_QUOTATIONS:
        raise Refusal("invalid", f"A claim has at most {MOST_QUOTATIONS} quotations. Split it.")
    return dict(cited(quote, sources) for quote in quotes)


def cited(quote: Quote, sources: Sources) -> tuple[Footnote, Ground]:
    path = quote.path or (sources.current.path if sources.current else "")
    if not path:
        raise Refusal("path", "Give each quotation's source, as a path that starts with raw/.")
    if not places.is_source(path):
        raise Refusal(
            "path",
            f"{path!r} cannot be cited. A quotation comes from a source, whose path starts with "
            "raw/. To repeat an article's claim, quote the source that it cites.",
        )
    words = well_formed(quote.text)
    if len(squeezed(words).encode()) < _SHORTEST_QUOTATION_BYTES:
        raise Refusal("quotation", f"{words!r} is too short to prove anything. Quote the sentence.")
    if len(escapes.one_line(words)) > LONGEST_QUOTATION:
        raise Refusal(
            "quotation",
            f"A quotation has at most {LONGEST_QUOTATION} characters. Quote only what supports "
            "the claim.",
        )
    try:
        finder = sources.finder(path)
    except SourceError as error:
        raise Refusal("path", f"{path} cannot be cited: {error.message}") from None
    # Either way the footnote holds the source's own wording, and numbers are checked against that.
    if span := finder.find(words, quote.near) or finder.find(finder.respelled(words), quote.near):
        return sources.citation(path, span), sources.ground(path, span)
    hint = finder.hint(words)
    raise Refusal(
        "quotation",
        f'"{shortened(escapes.one_line(words))}" is not in {path}. Copy whole words exactly, '
        "from one unbroken passage." + (f' The source has: "{hint}"' if hint else ""),
    )


def linked(text: str, write_link: WriteLink) -> str:
    """The Markdown of a model's prose."""
    text = text.replace(_PLACEHOLDER, "")
    bold = [(*stars.span(), "") for stars in re.finditer(r"\*\*", inline.without_code(text))]
    text = inline.replaced(text, bold) if len(bold) % 2 == 0 else text
    found = inline.links(text)
    written = [write_link(link) for link in found]
    bare = inline.replaced(text, [(link.start, link.end, _PLACEHOLDER) for link in found])
    first, *rest = escapes.inline(bare).split(_PLACEHOLDER)
    return first + "".join(link + part for link, part in zip(written, rest, strict=True))
