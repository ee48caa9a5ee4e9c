"""The blocks that the editor writes, and reading them back."""

import hashlib
import re
from collections.abc import Container, Sequence
from functools import lru_cache

import msgspec

from rawikid.bases.layout import Layout
from rawikid.text.markdown import escapes, inline
from rawikid.text.markdown.blocks import Block, Kind, heading_parts
from rawikid.text.plain import squeezed
from rawikid.text.wrapping import unwrap
from rawikid.wiki.article import places

DISPUTED_MARKER = "> **Status: Disputed**"
OUTDATED_MARKER = "> **Status: Outdated**"
UNVERIFIED_MARKER = "> **Status: Unverified**"
SUPERSEDED = "Superseded."
# With no vowel a label spells no word, and with no digit it is taken for no number.
_LETTERS = "bcdfghjklmnpqrstvwxz"
_LABEL_LETTERS = 6
_BARE_URL = re.compile(r"://|www\.")

FOOTNOTE_LABEL = re.compile(r" {0,3}\[\^([^\s\[\]]+)\]:\s*")
_STATUS = re.compile(
    r" {0,3}>[ \t]*\*\*Status: (Disputed|Outdated|Unverified)\*\*(?: \([\d-]{4,10}\))?"
)
_QUOTATION = re.compile(r'\s*+[:：,]?\s*+["“](.+)["”]\s*+\Z', re.DOTALL)
_PLACE = re.compile(r"(?:L(?P<line>\d{1,9})|page=(?P<page>\d{1,9}))\b")
_HEADER = re.compile(r" {0,3}>[ \t]*(?:Raw|Sources?|Updated|Archived):")
_LABEL = re.compile(r"\*\*((?:\\.|[^*\\]){1,400}?)\.\*\* (?=\S)")
_TALLY = re.compile(r"Mentioned in (\d{1,9}) more sources?\.|另有 (\d{1,9}) 个来源提及。")
_LEADERS = re.compile(
    r"^[ \t]*+(?:>[ \t]?)+|\A[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t](?:\[[ xX]\] )?", re.MULTILINE
)


class Footnote(msgspec.Struct, frozen=True, gc=False):
    """A quotation and its place in a source. `article_line` is that of its footnote."""

    label: str
    path: str
    quote: str
    line: int | None = None
    page: int | None = None
    article_line: int = 0


def place_in(anchor: str) -> tuple[int | None, int | None]:
    """The line and the page that a link's anchor names."""
    found = _PLACE.match(anchor)
    if not found:
        return None, None
    return (int(found["line"]), None) if found["line"] else (None, int(found["page"]))


def footnote(layout: Layout, article: str, citation: Footnote) -> Block:
    name, anchor = places.name_of(citation.path), ""
    if citation.page:
        name, anchor = f"{name}, page {citation.page}", f"#page={citation.page}"
    elif citation.line:
        name, anchor = f"{name}, line {citation.line}", f"#L{citation.line}"
    link = escapes.link(name, places.target_for(layout, article, citation.path) + anchor)
    return Block(Kind.FOOTNOTE, f'[^{citation.label}]: {link}: "{escapes.inline(citation.quote)}"')


def footnote_label(block: Block) -> str | None:
    found = FOOTNOTE_LABEL.match(block.text) if block.kind is Kind.FOOTNOTE else None
    return found[1] if found else None


def read_footnote(layout: Layout, article: str, block: Block, line: int) -> Footnote | None:
    """The citation in a footnote, unless it is a footnote of another kind."""
    if not (parts := _footnote_parts(block.text)):
        return None
    label, link, quote = parts
    path = places.source_at(layout, article, link.name)
    return Footnote(label, path, quote, *place_in(link.anchor), line) if path else None


@lru_cache(inline.REMEMBERED_BLOCKS)
def _footnote_parts(text: str) -> tuple[str, inline.InlineLink, str] | None:
    label, links = FOOTNOTE_LABEL.match(text), inline.links(text)
    if not label or not links or links[0].start != label.end() or links[0].external:
        return None
    quotation = _QUOTATION.match(text, links[0].end)
    return quotation and (label[1], links[0], escapes.unescape(_unwrapped(quotation[1])))


def cited(markdown: str, labels: Sequence[str]) -> str:
    return marked(escapes.paragraph(markdown), labels)


def marked(markdown: str, labels: Sequence[str]) -> str:
    """GitHub takes all that follows a bare URL, up to the next space, for a part of it."""
    last = inline.without_code(markdown).rpartition(" ")[2] if labels else ""
    gap = " " * bool(_BARE_URL.search(last))
    return markdown + gap + "".join(f"[^{label}]" for label in labels)


def labels_in(blocks: Sequence[Block]) -> set[str]:
    """Every label, those of marks with no footnote included."""
    return {mark[1] for block in blocks for mark in inline.marks(block.text)}


def label_for(citation: Footnote, taken: Container[str]) -> str:
    """A label follows from its quotation, so that no two clones or articles give it to another."""
    key = f"{citation.path}\0{squeezed(citation.quote)}".encode()
    letters = "".join(_LETTERS[byte % len(_LETTERS)] for byte in hashlib.blake2b(key).digest())
    labels = (letters[at : at + _LABEL_LETTERS] for at in range(len(letters)))
    return next(label for label in labels if label not in taken)


def is_made_label(label: str) -> bool:
    return len(label) == _LABEL_LETTERS and set(label) <= set(_LETTERS)


def cited_row(row: Block, labels: Sequence[str]) -> Block:
    """A table's row with marks at the end of its last cell."""
    marks = "".join(f"[^{label}]" for label in labels)
    return Block(Kind.ROW, f"{row.text.rstrip()[:-1].rstrip()}{marks} |") if marks else row


def claim(markdown: str, bullet: str = "") -> Block:
    return Block(Kind.ITEM if bullet else Kind.PARAGRAPH, bullet + markdown)


def bullet_of(block: Block) -> str:
    found = _LEADERS.match(block.text) if block.kind is Kind.ITEM else None
    return found[0] if found else ""


def labelled(label: str, markdown: str) -> str:
    """A claim's text after what it leaves unsaid: when, who, whose."""
    return f"**{escapes.inline(label)}.** {markdown}" if label else markdown


def split_label(markdown: str) -> tuple[str, str]:
    found = _LABEL.match(markdown)
    return (escapes.unescape(found[1]), markdown[found.end() :]) if found else ("", markdown)


def tally(sources: int, chinese: bool) -> Block:
    """How many sources mention a subject, beyond those that its article cites."""
    english = f"Mentioned in {sources} more source{'s' * (sources > 1)}."
    return Block(Kind.PARAGRAPH, f"另有 {sources} 个来源提及。" if chinese else english)


def tally_in(block: Block) -> int:
    found = _TALLY.fullmatch(block.text)
    return int(found[1] or found[2]) if found else 0


def dispute(markdown: str) -> Block:
    return Block(Kind.QUOTE, f"{DISPUTED_MARKER}\n> {markdown}")


def outdated(date: str, reason: str = "") -> Block:
    return Block(Kind.QUOTE, f"{OUTDATED_MARKER} ({date})" + (reason and f"\n> {reason}"))


def unverified() -> Block:
    return Block(Kind.QUOTE, UNVERIFIED_MARKER)


def status_of(block: Block) -> str | None:
    """Whether a block is a "disputed", an "outdated" or an "unverified" marker."""
    found = _STATUS.match(block.text) if block.kind is Kind.QUOTE else None
    return found[1].lower() if found else None


def status_end(block: Block) -> int:
    found = _STATUS.match(block.text)
    return found.end() if found else 0


def prose_of(block: Block) -> str:
    """A block's inline Markdown, without its marker, bullet or quoting."""
    return _unwrapped(_LEADERS.sub("", block.text[status_end(block) :]).strip())


def _unwrapped(markdown: str) -> str:
    return unwrap(markdown) if "\n" in markdown else markdown


def header(layout: Layout, article: str, sources: Sequence[str], date: str) -> Block:
    links = (
        escapes.link(places.name_of(path), places.target_for(layout, article, path))
        for path in sources
    )
    raw = f"> Raw: {'; '.join(links)}\n" if sources else ""
    return Block(Kind.QUOTE, f"{raw}> Updated: {date}")


def is_header(block: Block) -> bool:
    return block.kind is Kind.QUOTE and bool(_HEADER.match(block.text))


def heading(level: int, text: str) -> Block:
    return Block(Kind.HEADING, escapes.heading(level, text))


def read_heading(block: Block) -> tuple[int, str]:
    """A heading's level and plain text."""
    level, words = heading_parts(block.text)
    return level, inline.plain(words)
